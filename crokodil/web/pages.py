"""One page of a list of posts."""

from collections.abc import Iterator
from dataclasses import dataclass

from crokodil.library.listings import Listing, newest
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import Results
from crokodil.library.search.snippets import Highlighter
from crokodil.web.http import Request

PAGE_SIZE = 25
_LAST_PAGE = 10**6


@dataclass(frozen=True)
class Page:
    listing: Listing
    posts: list[Post]
    number: int
    has_next: bool
    is_ranked: bool
    count: int | None
    """Of the whole list, if that is known."""

    def __iter__(self) -> Iterator[Post]:
        return iter(self.posts)

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def last(self) -> int | None:
        return self.count and _pages(self.count)


def page_of_posts(request: Request, posts: PostQuerySet) -> Page:
    return _page(request, newest(posts))


def page_of_results(request: Request, results: Results, *, count: int | None = None) -> Page:
    """Its posts have a `marked_title` and perhaps a `snippet`, if words were searched for."""
    page = _page(request, results.listing, is_ranked=bool(results.query.ranked), count=count)
    if page.is_ranked:
        highlighter = Highlighter(results.query)
        snippets = highlighter.snippets(page.posts)
        for post in page:
            vars(post).update(marked_title=highlighter.marked(str(post)), snippet=snippets.get(post.pk))
    return page


def _page(request: Request, listing: Listing, *, is_ranked: bool = False, count: int | None = None) -> Page:
    wanted = request.GET.get("page", "")[:9]
    count = len(listing.first) if listing.is_whole else count
    last = _LAST_PAGE if count is None else _pages(count)
    number = min(max(1, int(wanted)), last) if wanted.isdecimal() else 1
    posts = listing.posts(request.user, (number - 1) * PAGE_SIZE, number * PAGE_SIZE + 1)
    _borrow_excerpts(posts)
    for post in posts:
        vars(post)["others"] = listing.others.get(post.pk)
    return Page(listing, posts[:PAGE_SIZE], number, len(posts) > PAGE_SIZE, is_ranked, count)


def _pages(count: int) -> int:
    return max(1, -(-count // PAGE_SIZE))


def _borrow_excerpts(posts: list[Post]) -> None:
    """A post with nothing to say of its page is shown with the excerpt that everyone may see, if any."""
    bare = [post for post in posts if not post.summary]
    described = Post.objects.public().filter(resource__id__among=[post.resource_id for post in bare])
    excerpts = dict(described.exclude(excerpt="").order_by("-pk").values_list("resource", "excerpt"))
    for post in bare:
        post.excerpt = excerpts.get(post.resource_id, "")
