"""Saving, editing, filing and deleting posts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.library import writer
from crokodil.library.drafts import Draft
from crokodil.library.links import digest_of
from crokodil.library.models import Activity, Post
from crokodil.library.tags import distinct
from crokodil.library.writer import Change


class Saved(NamedTuple):
    post: Post
    created: bool
    refusal: str = ""
    """Why the draft could not be merged into the post."""


@transaction.atomic
def save_posts(*, owner: User, drafts: Sequence[Draft]) -> list[Saved]:
    """Save up to a few hundred drafts. One for a resource that the owner has is merged into that post."""
    writer.lock(owner)
    resources = writer.resources_for(draft.key for draft in drafts)
    earlier = Change.load(owner.posts.live().filter(resource__in=resources.values()))
    changes = {change.post.resource_id: change for change in earlier}
    changed: dict[int, Change] = {}
    saved = []
    for draft in drafts:
        resource = resources[draft.key]
        if created := resource not in changes:
            saved_at = draft.saved_at or timezone.now()
            changes[resource] = Change(
                Post(owner=owner, resource_id=resource, url=draft.url, saved_at=saved_at)
            )
        try:
            if merge(changes[resource], draft) or created:
                changed[resource] = changes[resource]
            saved.append(Saved(changes[resource].post, created))
        except ValidationError as error:
            saved.append(Saved(changes[resource].post, created, " ".join(error.messages)))
    writer.write(owner, changed.values())
    return saved


def merge(change: Change, draft: Draft) -> bool:
    """Add the draft to the post, replacing nothing that the owner wrote. Return whether that changed it."""
    post = change.post
    note = post.note if draft.note in post.note else f"{post.note}\n\n{draft.note}".strip()
    tags = distinct([*change.tags, *draft.tags])
    if len(note) > Post.MAX_NOTE or len(tags) > Post.MAX_TAGS:
        raise ValidationError(_("Your earlier post of this link has no room for this note or these tags."))
    before = (post.title, post.note, post.audience, change.tags, len(change.activities))
    post.title, post.note, post.audience = post.title or draft.title, note, draft.audience or post.audience
    change.tags = tags
    change.activities |= draft.activities
    change.text = change.text or draft.text
    after = (post.title, post.note, post.audience, change.tags, len(change.activities))
    return after != before or bool(draft.text and not post.excerpt)


def own_post_at(owner: User, key: str) -> Post | None:
    return owner.posts.live().filter(resource__digest=digest_of(key)).first()


@contextmanager
def changing(post: Post) -> Iterator[Change]:
    """Change a post from its stored state, whatever has happened since `post` was read."""
    with transaction.atomic():
        writer.lock(post.owner)
        change = Change.of(post)
        yield change
        writer.write(post.owner, [change])
    post.refresh_from_db()


def edit_post(post: Post, draft: Draft, *, keep_text: bool = True) -> None:
    """Replace the post's contents. Filings in activities that its owner no longer sees are kept."""
    with changing(post) as change:
        if own_post_at(post.owner, draft.key) not in (None, post):
            raise ValidationError(_("You have another post with that address."))
        edited = change.post
        edited.resource_id = writer.resources_for([draft.key])[draft.key]
        if not keep_text:
            change.drop_text()
        edited.url, edited.title, edited.note = draft.url, draft.title, draft.note
        edited.audience = draft.audience or edited.audience
        change.tags = draft.tags
        change.activities -= set(Activity.objects.visible_to(post.owner).values_list("pk", flat=True))
        change.activities |= draft.activities


def file_post(post: Post, activity: Activity) -> None:
    with changing(post) as change:
        change.activities.add(activity.pk)


def unfile_post(post: Post, activity: Activity) -> None:
    with changing(post) as change:
        change.activities.discard(activity.pk)


def delete_post(post: Post) -> None:
    with changing(post) as change:
        change.post.deleted_at = change.post.deleted_at or timezone.now()


def restore_post(post: Post) -> None:
    with changing(post) as change:
        if post.owner.posts.live().filter(resource=post.resource_id).exclude(pk=post.pk).exists():
            raise ValidationError(
                _("You have saved that link again. Delete the newer post to restore this one.")
            )
        change.post.deleted_at = None
