"""What was read from a post's page. It goes with an export, since the page may be gone by the import."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.enrichment.gaps import Gap
from crokodil.enrichment.models import Fetch
from crokodil.library import writer
from crokodil.library.changes import Change, Text
from crokodil.library.links import site_of
from crokodil.library.models import Post, PostText

PAGE = PostText.Origin.PAGE


class KeptPage(NamedTuple):
    text: str = ""
    description: str = ""
    kind: str = ""
    language: str = ""
    minutes: int = 0
    dead: bool = False
    gaps: Sequence[Gap] = ()

    @classmethod
    def of(cls, post: Post, text: str) -> "KeptPage | None":
        """None if nothing was read from the post's page, or it has none."""
        if post.is_file or not (text or post.description or post.dead):
            return None
        gaps = post.fetch.gaps if text and hasattr(post, "fetch") else []
        return cls(text, post.description, post.found_kind, post.language, post.minutes, post.dead, gaps)


def restore(owner: User, pages: Mapping[int, KeptPage]) -> None:
    """Give the pages, by id, to those posts that have no text of their page. Hold the owner's lock."""
    changes = Change.load(owner.posts.filter(id__among=pages).exclude(texts__origin=PAGE)) if pages else []
    for change in changes:
        post, page = change.post, pages[change.post.pk]
        if page.text:
            change.texts[PAGE] = Text(page.text)
        post.description, post.found_kind = post.description or page.description, post.found_kind or page.kind
        post.language, post.minutes = post.language or page.language, post.minutes or page.minutes
        post.dead = post.dead or (page.dead and post.unread)  # Else this site has looked for itself.
    if changes:
        _count_as_read([change.post for change in changes if change.texts], pages)
        writer.write(owner, changes, by_owner=False)


def _count_as_read(posts: Sequence[Post], pages: Mapping[int, KeptPage]) -> None:
    """Later tries then only see whether the page is there, so that what has taken its place is not kept."""
    now = timezone.now()
    fetches = [
        Fetch(pk=post.pk, host=site_of(post.url), next_at=now, is_read=True, gaps=pages[post.pk].gaps)
        for post in posts
    ]
    tried = set(Fetch.objects.filter(post__id__among=pages).values_list("pk", flat=True))
    Fetch.objects.bulk_create(
        fetches, update_conflicts=True, unique_fields=["post"], update_fields=["is_read", "gaps"]
    )
    for post in posts:
        post.unread = post.unread and post.pk in tried  # The schedule would have it read afresh.
