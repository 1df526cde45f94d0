"""Making one post of two that a person has of one page, by the rules of `library.merging`."""

from typing import Any

from django.apps.registry import Apps
from django.utils import timezone

from crokodil.curation.following import follow, move_each
from crokodil.library.changes import excerpt_of
from crokodil.library.models import Audience, Post, PostText
from crokodil.library.models.posts import Restriction

_FOUND = ("description", "found_kind", "language", "minutes")


def combine(apps: Apps, kept: Any, other: Any) -> bool:
    """Put all of the other post into the kept one, and delete it. If it does not fit, only return False."""
    note, given = _note(kept, other), _joined(_given_text(kept), _given_text(other))
    files = {post.upload.digest for post in (kept, other) if hasattr(post, "upload")}
    tags = _tags(kept) | _tags(other)
    if (
        len(note) > Post.MAX_NOTE
        or len(given) > PostText.MAX_LENGTH
        or len(tags) > Post.MAX_TAGS
        or len(files) > 1
    ):
        return False

    audience = _discreet_audience(kept, other)
    if {_chosen(kept), _chosen(other)} != {audience}:
        kept.restriction = Restriction.NARROWED.value
    if kept.held_audience or other.held_audience:
        kept.audience, kept.held_audience = Audience.PRIVATE.value, audience
    else:
        kept.audience = audience
    if not _own_title(kept) and (_own_title(other) or not kept.title):
        kept.title, kept.title_found = other.title, other.title_found
    for name in _FOUND:
        setattr(kept, name, getattr(kept, name) or getattr(other, name))
    kept.note, kept.excerpt, kept.saved_at = note, excerpt_of(given), min(kept.saved_at, other.saved_at)
    kept.edited_at = timezone.now()  # So that undoing the import which made it leaves it alone.
    kept.save()

    _keep_longer_texts(kept, other)
    kept.filings.filter(activity__in=other.filings.filter(pinned=True).values("activity")).update(pinned=True)
    follow(type(kept), other.pk, kept.pk, but=[apps.get_model("library.SearchEntry")])
    kept.texts.filter(origin=PostText.Origin.GIVEN).update(text=given)
    move_each(
        apps.get_model("accounts.Notice").objects.filter(kind="comment", subject=other.pk), subject=kept.pk
    )
    other.delete()
    return True


def _note(kept: Any, other: Any) -> str:
    """A second title of the owner's goes into the note."""
    is_second = _own_title(kept) not in ("", _own_title(other))
    return _joined(kept.note, f"{_own_title(other) if is_second else ''}\n{other.note}".strip())


def _joined(first: str, second: str) -> str:
    return first if second in first else f"{first}\n\n{second}".strip()


def _keep_longer_texts(kept: Any, other: Any) -> None:
    for text in other.texts.all():
        if (rival := kept.texts.filter(origin=text.origin).first()) and len(rival.text) < len(text.text):
            rival.delete()


def _discreet_audience(first: Any, second: Any) -> str:
    """The narrower one, or private if the filings of one would show what only the other says."""
    for one, other in ((first, second), (second, first)):
        gained = other.filings.exclude(activity__in=one.filings.values("activity"))
        is_secret = _chosen(one) != Audience.EVERYONE and _says_more(one, other)
        if is_secret and any(_is_shared(filing.activity, one.owner_id) for filing in gained):
            return Audience.PRIVATE.value
    return Audience.narrowest(_chosen(first), _chosen(second)).value


def _says_more(one: Any, other: Any) -> bool:
    return (
        one.note not in other.note
        or _own_title(one) not in ("", other.title)
        or not _tags(one) <= _tags(other)
        or _given_text(one) not in _given_text(other)
        or hasattr(one, "upload")
        or one.resource.duplicates.exists()  # Then its address may be another, and hold a key.
    )


def _is_shared(activity: Any, owner: int) -> bool:
    """Whether anybody but this person sees it."""
    while activity.parent_id and not activity.shares.exists():
        activity = activity.parent
    return bool(activity.shares.exists() or activity.owner_id != owner)


def _chosen(post: Any) -> str:
    return str(post.held_audience or post.audience)


def _own_title(post: Any) -> str:
    return "" if post.title_found else post.title


def _tags(post: Any) -> set[int]:
    return set(post.taggings.values_list("tag", flat=True))


def _given_text(post: Any) -> str:
    return "".join(post.texts.filter(origin=PostText.Origin.GIVEN).values_list("text", flat=True))
