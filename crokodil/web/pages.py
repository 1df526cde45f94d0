"""One page of a list of posts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crokodil.accounts.models import User
from crokodil.library.listings import Listing, newest
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import Results
from crokodil.library.search.snippets import Highlighter, Marked, Snippet
from crokodil.web.http import Request

PAGE_SIZE = 25


@dataclass(frozen=True)
class Row:
    """A post, and what its place in a list adds to it."""

    post: Post
    summary: str
    marked_title: Marked | None = None
    snippet: Snippet | None = None
    others: int = 0
    """How many more posts of its resource it stands for."""


@dataclass(frozen=True)
class Page:
    listing: Listing
    rows: list[Row]
    number: int
    has_next: bool
    last: int | None
    """The last page's number, if the list was counted."""
    is_ranked: bool = False

    def __iter__(self) -> Iterator[Post]:
        return (row.post for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def page_of(request: Request, listing: Listing, size: int = PAGE_SIZE) -> Page:
    last = None if listing.count is None else max(1, math.ceil(listing.count / size))
    wanted = request.GET.get("page", "")[:7]
    number = min(max(1, int(wanted)), last or 10**7) if wanted.isdecimal() else 1
    posts = listing.posts(request.user, (number - 1) * size, number * size + 1)
    excerpts = _public_excerpts(request.user, [post for post in posts if not post.summary])
    rows = [Row(post, post.summary or excerpts.get(post.resource_id, "")) for post in posts[:size]]
    return Page(listing, rows, number, len(posts) > size, last)


def page_of_posts(request: Request, posts: PostQuerySet) -> Page:
    return page_of(request, newest(posts))


def page_of_results(request: Request, results: Results, size: int = PAGE_SIZE) -> Page:
    page = page_of(request, results.listing, size)
    if not results.query.ranked:
        return page
    highlighter, others = Highlighter(results.query), results.listing.others
    snippets = highlighter.snippets(list(page))
    rows = [
        Row(post, row.summary, highlighter.marked(str(post)), snippets.get(post.pk), others.get(post.pk, 0))
        for post, row in zip(page, page.rows, strict=True)
    ]
    return replace(page, rows=rows, is_ranked=True)


def _public_excerpts(viewer: User, posts: list[Post]) -> dict[int, str]:
    """By resource, for posts that have nothing of their own to say of their page."""
    described = (
        Post.objects.public()
        .unhidden(viewer)
        .filter(resource__id__among=[post.resource_id for post in posts])
    )
    return dict(described.exclude(excerpt="").order_by("-pk").values_list("resource", "excerpt"))
