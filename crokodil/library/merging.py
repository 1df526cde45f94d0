"""Making one post out of two, as when resources are merged.

The caller holds a transaction and their owners' locks.
"""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.library import posts, writer
from crokodil.library.announcements import announce
from crokodil.library.changes import Change, Text
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Audience, Post, PostText
from crokodil.library.models.posts import Restriction, new_revision


def move_posts(duplicate: int, survivor: int) -> int:
    """Deleted ones too. Each keeps its address."""
    moving = Post.objects.filter(resource=duplicate)
    announce(public=list(moving.public().values_list("pk", flat=True)))
    return moving.update(resource=survivor, revision=new_revision())


def combine(kept: Post, other: Post) -> bool:
    """Put all of one person's other post into the kept one, and delete it. Return whether fewer see that.

    Raises ValidationError if they do not fit into one.
    """
    change, given_up = Change.of(kept), Change.of(other)
    chosen = {change.post.audience, given_up.post.audience}
    audience = _discreet_audience(change, given_up)
    if _is_unshared(change) and not _is_unshared(given_up):  # Its address could hold a key.
        change.forget_reading()
        change.post.url, change.post.unread = given_up.post.url, True
    _add_words(change, given_up)
    _add_texts(change, given_up)
    _move_filings(kept, other)
    post = change.post
    post.audience, post.saved_at = audience, min(post.saved_at, given_up.post.saved_at)
    # As if edited, so that undoing the import which made it leaves it alone.
    post.edited_at = given_up.post.deleted_at = timezone.now()
    if is_narrowed := chosen != {audience}:
        post.held_audience, post.restriction = "", Restriction.NARROWED
    writer.write(kept.owner, [change, given_up], by_owner=False)
    return is_narrowed


def add_discreetly(change: Change, other: Change) -> bool:
    """Add another post's note and tags, and narrow the audience so that nobody new sees them.

    Return whether that added anything.
    """
    audience = Audience.narrowest(change.post.audience, other.post.audience)
    if _would_show(other, filed_like=change):
        audience = Audience.PRIVATE
    added = posts.merge(change, Draft.of(change.post.url, note=other.post.note, tags=other.tags))
    if added:
        change.post.audience = audience
    return added


def _discreet_audience(first: Change, second: Change) -> str:
    """The narrower one, or private if the filings of one would show what only the other says."""
    if _would_show(first, filed_like=second) or _would_show(second, filed_like=first):
        return Audience.PRIVATE
    return Audience.narrowest(first.post.audience, second.post.audience)


def _would_show(one: Change, *, filed_like: Change) -> bool:
    """Whether the other post's filings would show new people what only this one says."""
    is_secret = one.post.audience != Audience.EVERYONE and _says_more(one, filed_like)
    return is_secret and _any_shared(one.post, filed_like.activities - one.activities)


def _is_unshared(change: Change) -> bool:
    return change.post.audience == Audience.ACTIVITY and not _any_shared(change.post, change.activities)


def _says_more(one: Change, other: Change) -> bool:
    return (
        one.post.note not in other.post.note
        or _own_title(one.post) not in ("", other.post.title)
        or not {tag.identity for tag in one.tags} <= {tag.identity for tag in other.tags}
        or bool(one.post.excerpt)
        or hasattr(one.post, "upload")
    )


def _own_title(post: Post) -> str:
    return "" if post.title_found else post.title


def _any_shared(post: Post, activities: Collection[int]) -> bool:
    """Whether anybody but the post's owner sees one of them."""
    if not activities:
        return False
    above = Activity.objects.at_or_above(Activity.objects.filter(id__among=activities))
    others_roots = Q(parent=None) & ~Q(owner=post.owner_id)
    return above.filter(others_roots | Q(shares__isnull=False)).exists()


def _add_words(change: Change, given_up: Change) -> None:
    """A second title of the owner's goes into the note."""
    title, note = _own_title(given_up.post), given_up.post.note
    if title and _own_title(change.post) not in ("", title):
        note = f"{title}\n{note}".strip()
    url = change.post.url
    try:
        posts.merge(change, Draft(url, "", title, note, "", given_up.tags, frozenset(), None, None))
    except ValidationError:
        raise ValidationError(
            _("Somebody has saved both links, with more notes or tags than one post can hold.")
        ) from None
    if not change.post.title:
        change.post.title, change.post.title_found = given_up.post.title, given_up.post.title_found
    change.post.description = change.post.description or given_up.post.description


def _add_texts(change: Change, given_up: Change) -> None:
    if len({post.upload.digest for post in (change.post, given_up.post) if hasattr(post, "upload")}) > 1:
        raise ValidationError(_("Somebody has saved both links, each with other captions."))
    for text in given_up.post.texts.exclude(origin__in=change.post.texts.values("origin")):
        if text.origin == PostText.Origin.GIVEN:
            change.give_text(text.text)
        else:
            change.texts[text.origin] = Text(text.text, text.cues)


def _move_filings(kept: Post, other: Post) -> None:
    """As rows, which keeps their dates and pins."""
    kept.filings.filter(activity__in=other.filings.filter(pinned=True).values("activity")).update(pinned=True)
    other.filings.exclude(activity__in=kept.filings.values("activity")).update(post=kept)
