"""One page of a list of posts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crokodil.library.listings import Listing, newest
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import Results
from crokodil.library.search.snippets import Highlighter
from crokodil.web.http import Request

PAGE_SIZE = 25


@dataclass(frozen=True)
class Page:
    listing: Listing
    posts: list[Post]
    number: int
    has_next: bool
    last: int | None
    """The last page's number, if the list was counted."""
    is_ranked: bool = False

    def __iter__(self) -> Iterator[Post]:
        return iter(self.posts)

    def __len__(self) -> int:
        return len(self.posts)


def page_of_posts(request: Request, posts: PostQuerySet) -> Page:
    return page_of(request, newest(posts))


def page_of_results(request: Request, results: Results, *, size: int = PAGE_SIZE) -> Page:
    """If words were searched for, its posts have a `marked_title`, and perhaps a `snippet` and `others`."""
    page = page_of(request, results.listing, size)
    if not results.query.ranked:
        return page
    highlighter = Highlighter(results.query)
    snippets, others = highlighter.snippets(page.posts), results.listing.others
    for post in page:
        found = {"snippet": snippets.get(post.pk), "others": others.get(post.pk)}
        vars(post).update(found, marked_title=highlighter.marked(str(post)))
    return replace(page, is_ranked=True)


def page_of(request: Request, listing: Listing, size: int = PAGE_SIZE) -> Page:
    count = listing.count
    last = None if count is None else max(1, math.ceil(count / size))
    wanted = request.GET.get("page", "")[:7]
    number = min(max(1, int(wanted)), last or 10**7) if wanted.isdecimal() else 1
    posts = listing.posts(request.user, (number - 1) * size, number * size + 1)
    _borrow_excerpts(posts)
    for post in posts:  # A template takes long to find that something is missing.
        vars(post).update(marked_title=None, snippet=None, others=None)
    return Page(listing, posts[:size], number, len(posts) > size, last)


def _borrow_excerpts(posts: list[Post]) -> None:
    """A post with nothing to say of its page is shown with the excerpt that everyone may see, if any."""
    bare = [post for post in posts if not post.summary]
    described = Post.objects.public().filter(resource__id__among=[post.resource_id for post in bare])
    excerpts = dict(described.exclude(excerpt="").order_by("-pk").values_list("resource", "excerpt"))
    for post in bare:
        post.excerpt = excerpts.get(post.resource_id, "")
