"""What learners do by hand: the library's services, with the events that they cause."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.enrichment import schedule, uploads
from crokodil.library import posts, writer
from crokodil.library.changes import Change
from crokodil.library.classes import follow_new_address
from crokodil.library.drafts import Draft
from crokodil.library.filters import narrow
from crokodil.library.models import Activity, Post
from crokodil.library.tags import TypedTag
from crokodil.usage.models import Event
from crokodil.usage.scopes import Scope, record

MAX_AT_ONCE = 200
"""How many links or posts one request may name."""


@transaction.atomic
def save_post(*, owner: User, draft: Draft, query: str = "") -> posts.Saved:
    writer.lock(owner)
    batch = posts.Batch(owner, [draft.key])
    if (saved := batch.add(draft)).refusal:
        raise ValidationError(saved.refusal)
    batch.write()
    schedule.note_saved([saved.post] if saved.created else [])
    record(event for change in batch.changes for event in growth(change, is_new=saved.created, query=query))
    return saved


@transaction.atomic
def save_file(*, owner: User, file: uploads.File, draft: Draft) -> posts.Saved:
    """An earlier post of the same file is not merged with the draft, which could show an old note."""
    writer.lock(owner)
    earlier = posts.own_post_at(owner, draft.key)
    if earlier and not hasattr(earlier, "upload"):  # The file would reach whoever sees that post.
        raise ValidationError(
            _("You have saved somebody else's upload of this file. Delete that post first.")
        )
    saved = posts.Saved(earlier, created=False) if earlier else save_post(owner=owner, draft=draft)
    uploads.attach(saved.post, file)
    return saved


@transaction.atomic
def save_new_links(*, owner: User, drafts: Sequence[Draft]) -> tuple[int, int]:
    """Return how many were new, and how many the owner had. Those stay as they are, unseen notes and all."""
    writer.lock(owner)
    first: dict[str, Draft] = {}
    for draft in drafts:
        first.setdefault(draft.key, draft)
    new = [draft for key, draft in first.items() if not posts.own_post_at(owner, key)]
    made = [saved.post for saved in posts.save_posts(owner=owner, drafts=new)]
    schedule.note_saved(made)
    for post in made:
        _record_growth(post, None)
    return len(new), len(first) - len(new)


@transaction.atomic
def edit_post(post: Post, draft: Draft, *, keep_text: bool = True) -> None:
    before = Change.of(post)
    posts.edit_post(post, draft, keep_text=keep_text)
    schedule.note_saved([post] if post.url != before.post.url else [])
    if post.resource_id != before.post.resource_id:
        follow_new_address(post, before.post.resource_id)
    _record_growth(post, before)


@transaction.atomic
def amend_post(post: Post, *, keep_text: bool = True, **parts: Any) -> None:
    """Replace these parts, named as in `Draft.of`, and keep the rest."""
    writer.lock(post.owner)
    stored = Change.of(post)
    kept = {name: getattr(stored.post, name) for name in ("url", "title", "note")}
    kept |= {"tags": stored.tags, "activities": stored.activities}
    edit_post(post, Draft.of(**kept | parts), keep_text=keep_text)


@transaction.atomic
def tag_post(post: Post, tag: TypedTag) -> None:
    writer.lock(post.owner)
    amend_post(post, tags=[*Change.of(post).tags, tag])


@transaction.atomic
def file_post(post: Post, activity: Activity) -> bool:
    before = Change.of(post)
    is_new = posts.file_post(post, activity)
    _record_growth(post, before)
    return is_new


@transaction.atomic
def save_found(*, owner: User, found: Post, activity: Activity | None = None, query: str = "") -> posts.Saved:
    """Save what the learner came across in `found`, under its address and title, without its note or tags."""
    draft = Draft.of(found.url, title=found.title, activities=[activity.pk] if activity else [])
    return save_post(owner=owner, draft=draft, query=query)


def record_open(*, user: User, resource: int, activity: Activity | None = None, query: str = "") -> None:
    """Whoever has saved a link opens their own post of it, unless they found another in this activity.

    `query` is the search that found it. In a class, that looks through all that the class sees.
    """
    posts = Post.objects.visible_to(user).filter(resource=resource)
    own = posts.filter(owner=user).first()
    if own and activity:
        scope = Scope.at(user, activity) if query else None
        here = scope.posts.filter(resource=resource) if scope else narrow(posts, activity=activity)
        own = None if here.exclude(owner=user).exists() else own
    opened = Event(user=user, action=Event.Action.OPEN, resource_id=resource, activity=activity, post=own)
    opened.query = query
    record([opened])


def _record_growth(post: Post, before: Change | None) -> None:
    now = Change.of(post)
    now.stored_tags, now.stored_activities = (
        (before.tags, before.stored_activities) if before else ((), frozenset())
    )
    record(growth(now, is_new=before is None))


def growth(change: Change, *, is_new: bool = False, query: str = "") -> list[Event]:
    """A save for each new filing, or for a new post that has none, and an event for each new tag."""
    post, known = change.post, {tag.identity for tag in change.stored_tags}
    common = {"user_id": post.owner_id, "post": post, "resource_id": post.resource_id, "query": query}
    places: list[int | None] = [*sorted(change.activities - change.stored_activities)]
    saves = [Event(action=Event.Action.SAVE, activity_id=pk, **common) for pk in places or [None] * is_new]
    place = min(change.activities, default=None)
    tags = [
        Event(action=Event.Action.TAG, text=str(tag), activity_id=place, **common)
        for tag in change.tags
        if tag.identity not in known
    ]
    return [*saves, *tags]
