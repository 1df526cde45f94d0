"""Saving, editing, filing and deleting posts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core import bulk
from crokodil.core.text import one_line
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.drafts import Draft
from crokodil.library.identities import resource_at, resources_for
from crokodil.library.links import is_file
from crokodil.library.models import Activity, Post
from crokodil.library.tags import distinct


class Saved(NamedTuple):
    post: Post
    created: bool
    refusal: str = ""
    """Why the draft could not be merged into the post."""


class Batch:
    """Drafts for these match keys, to be written together. Use it while holding the owner's lock."""

    def __init__(self, owner: User, keys: Iterable[str]) -> None:
        self._owner, self._resources, self._now = owner, resources_for(keys), timezone.now()
        earlier = Change.load(owner.posts.live().filter(resource__id__among=self._resources.values()))
        self._all = {change.post.resource_id: change for change in earlier}
        self._blank = bulk.maker(Post(owner_id=owner.pk))
        self._changed: dict[int, Change] = {}

    def earlier(self, key: str) -> Change | None:
        """The owner's post of that resource, with what the batch has added so far."""
        return self._all.get(self._resources[key])

    def add(self, draft: Draft) -> Saved:
        """One for a resource that the owner has is merged into that post."""
        resource = self._resources[draft.key]
        if created := resource not in self._all:
            post = self._blank(resource_id=resource, url=draft.url, saved_at=draft.saved_at or self._now)
            self._all[resource] = Change(post)
        change = self._all[resource]
        try:
            if merge(change, draft) or created:
                self._changed[resource] = change
        except ValidationError as error:
            return Saved(change.post, created, " ".join(error.messages))
        return Saved(change.post, created)

    @property
    def changes(self) -> Collection[Change]:
        return self._changed.values()

    def write(self) -> list[Post]:
        """Return the posts that were added or changed."""
        writer.write(self._owner, self.changes)
        return [change.post for change in self.changes]


@transaction.atomic
def save_posts(*, owner: User, drafts: Sequence[Draft]) -> list[Saved]:
    """Save up to a thousand drafts or so."""
    writer.lock(owner)
    batch = Batch(owner, (draft.key for draft in drafts))
    saved = list(map(batch.add, drafts))
    batch.write()
    return saved


def merge(change: Change, draft: Draft) -> bool:
    """Add the draft to the post, replacing nothing that the owner wrote. Return whether that changed it."""
    post = change.post
    note = post.note if _says(post.note, draft.note) else f"{post.note}\n\n{draft.note}".strip()
    tags = distinct([*change.tags, *draft.tags]) if change.tags else draft.tags
    if len(note) > Post.MAX_NOTE or len(tags) > Post.MAX_TAGS:
        raise ValidationError(_("Your earlier post of this link has no room for this note or these tags."))
    before = (post.title, post.note, post.audience, post.excerpt, change.tags, len(change.activities))
    if draft.title and (post.title_found or not post.title):
        change.give_title(draft.title)
    if draft.text and not post.excerpt:
        change.give_text(draft.text)
    post.note, post.audience, change.tags = note, draft.audience or post.audience, tags
    change.activities |= draft.activities
    return before != (post.title, post.note, post.audience, post.excerpt, change.tags, len(change.activities))


def _says(note: str, addition: str) -> bool:
    """Some formats do not keep line breaks."""
    return addition in note or (bool(note) and one_line(addition) in one_line(note))


def own_post_at(owner: User, key: str) -> Post | None:
    return owner.posts.live().filter(resource=resource_at(key)).first()


def has_saved(owner: User, resource: int, activity: Activity | None = None) -> bool:
    """Whether the owner has a post of the resource and, given an activity, has filed it there."""
    own = owner.posts.live().filter(resource=resource)
    return (own.filter(filings__activity=activity) if activity else own).exists()


@contextmanager
def changing(post: Post, *, by_owner: bool = True) -> Iterator[Change]:
    """Change a post from its stored state, whatever has happened since `post` was read."""
    with transaction.atomic():
        writer.lock(post.owner)
        [change] = Change.load(Post.objects.select_for_update(no_key=True).filter(pk=post.pk))
        yield change
        writer.write(post.owner, [change], by_owner=by_owner)
    post.refresh_from_db()


def edit_post(post: Post, draft: Draft, *, keep_text: bool = True) -> None:
    """Replace the post's contents. Filings in activities that its owner no longer sees are kept."""
    with changing(post) as change:
        if own_post_at(post.owner, draft.key) not in (None, post):
            raise ValidationError(_("You have another post with that address."))
        edited = change.post
        if draft.title or not edited.title_found:  # The form may be older than the title that was found.
            change.give_title(draft.title)
        if not keep_text:
            change.give_text("")
        if draft.url != edited.url:
            _readdress(change, draft)
        edited.note = draft.note
        edited.audience = draft.audience or edited.audience
        change.tags = draft.tags
        change.activities -= set(Activity.objects.visible_to(post.owner).values_list("pk", flat=True))
        change.activities |= draft.activities


def _readdress(change: Change, draft: Draft) -> None:
    post = change.post
    if is_file(post.url) or is_file(draft.url):
        raise ValidationError(_("An uploaded file's address cannot be changed."))
    resource = resources_for([draft.key])[draft.key]
    if resource != post.resource_id:
        change.forget_reading()
    post.url, post.resource_id, post.unread = draft.url, resource, True


def file_post(post: Post, activity: Activity) -> bool:
    """File the post there, and return whether it had not been."""
    with changing(post) as change:
        change.activities.add(activity.pk)
    return activity.pk not in change.stored_activities


def unfile_post(post: Post, activity: Activity) -> bool:
    """Take the post out of the activity, and return whether it had been in it."""
    with changing(post) as change:
        change.activities.discard(activity.pk)
    return activity.pk in change.stored_activities


def delete_post(post: Post) -> bool:
    """Delete the post, restorably, and return whether it had not been."""
    with changing(post) as change:
        was_live = not change.post.deleted_at
        change.post.deleted_at = change.post.deleted_at or timezone.now()
    return was_live
