"""What learners do by hand: the library's services, with the events that they cause."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from crokodil.accounts.models import User
from crokodil.core.text import one_line
from crokodil.library import posts, writer
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Filing, Post, Tagging
from crokodil.library.tags import TypedTag
from crokodil.usage.models import Event


@transaction.atomic
def save_post(*, owner: User, draft: Draft) -> posts.Saved:
    writer.lock(owner)
    before = _State(posts.own_post_at(owner, draft.key))
    [saved] = posts.save_posts(owner=owner, drafts=[draft])
    if saved.refusal:
        raise ValidationError(saved.refusal)
    _record_growth(saved.post, before)
    return saved


@transaction.atomic
def save_new_links(*, owner: User, drafts: Sequence[Draft]) -> tuple[int, int]:
    """Return how many were new, and how many the owner had. Those stay as they are, unseen notes and all."""
    writer.lock(owner)
    distinct = list({draft.key: draft for draft in reversed(drafts)}.values())[::-1]
    new = [draft for draft in distinct if not posts.own_post_at(owner, draft.key)]
    for saved in posts.save_posts(owner=owner, drafts=new):
        _record_growth(saved.post, _State(None))
    return len(new), len(distinct) - len(new)


@transaction.atomic
def edit_post(post: Post, draft: Draft, *, keep_text: bool = True) -> None:
    before = _State(post)
    posts.edit_post(post, draft, keep_text=keep_text)
    _record_growth(post, before)


@transaction.atomic
def file_post(post: Post, activity: Activity) -> None:
    before = _State(post)
    posts.file_post(post, activity)
    _record_growth(post, before)


@transaction.atomic
def save_found(*, owner: User, found: Post, activity: Activity | None = None) -> posts.Saved:
    """Save what the learner came across in `found`, under its address and title, without its note or tags."""
    draft = Draft.of(found.url, title=found.title, activities=[activity.pk] if activity else [])
    return save_post(owner=owner, draft=draft)


def record_search(
    *, user: User, words: str, results: int | None = None, activity: Activity | None = None
) -> None:
    Event.objects.create(
        user=user, action=Event.Action.SEARCH, text=one_line(words), value=results, activity=activity
    )


def record_open(*, user: User, resource: int, activity: Activity | None = None) -> None:
    Event.objects.create(user=user, action=Event.Action.OPEN, resource_id=resource, activity=activity)


class _State:
    """Where a post is filed and how it is tagged, now."""

    def __init__(self, post: Post | None) -> None:
        self.exists = post is not None
        self.activities = set(Filing.objects.filter(post=post).values_list("activity", flat=True))
        taggings = Tagging.objects.filter(post=post).order_by("pk").values_list("tag", "label", "tag__type")
        self.tags = {pk: TypedTag(label, type) for pk, label, type in taggings}


def _record_growth(post: Post, before: _State) -> None:
    """A save for each new filing, or for a new post that has none, and an event for each new tag."""
    now = _State(post)
    common = {"user": post.owner, "post": post, "resource_id": post.resource_id}
    places: list[int | None] = [*sorted(now.activities - before.activities)]
    if not places and not before.exists:
        places = [None]
    saves = [Event(action=Event.Action.SAVE, activity_id=pk, **common) for pk in places]
    tags = [
        Event(action=Event.Action.TAG, text=str(tag), activity_id=min(now.activities, default=None), **common)
        for pk, tag in now.tags.items()
        if pk not in before.tags
    ]
    Event.objects.bulk_create([*saves, *tags])
