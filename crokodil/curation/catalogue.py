"""The catalogue: the public posts of a reserved account."""

from collections.abc import Collection, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.curation import log
from crokodil.curation.models import Deed
from crokodil.enrichment import schedule
from crokodil.exchange import imports
from crokodil.exchange.models import Import
from crokodil.library import posts
from crokodil.library.bulk_edits import change_many
from crokodil.library.changes import Change
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience, Post
from crokodil.library.models.posts import PostQuerySet

MAX_AT_ONCE = 1000


def entries() -> PostQuerySet:
    return User.objects.catalogue().posts.live()


@transaction.atomic
def add(*, actor: User, drafts: Sequence[Draft], action: Deed.Action = Deed.Action.ADD) -> Deed:
    """A link that is there already gains the tags, and a title if it has none."""
    if len(drafts) > MAX_AT_ONCE:
        raise ValidationError(_("Add at most %d links at once, or upload them as a file.") % MAX_AT_ONCE)
    public = [draft._replace(audience=Audience.EVERYONE) for draft in drafts]
    saved = posts.save_posts(owner=User.objects.catalogue(), drafts=public)
    if refused := next((each for each in saved if each.refusal), None):
        raise ValidationError(f"{refused.post.url}: {refused.refusal}")
    schedule.note_saved(each.post for each in saved if each.created)
    resources = list(dict.fromkeys(each.post.resource_id for each in saved))
    new = sum(each.created for each in saved)
    return log.record(actor, action, len(resources), posts=new, resources=resources)


def adopt(*, actor: User, resources: Collection[int]) -> Deed:
    """Of links that somebody shares with everyone. What that person wrote is theirs, and is not copied."""
    public = Post.objects.public().filter(resource__id__among=resources).exclude(url__startswith="/")
    others = public.exclude(resource__in=entries().values("resource")).order_by("title_found", "-pk")
    drafts = {
        pk: Draft.of(url, title=title if is_found else "")
        for pk, url, title, is_found in others.values_list("resource", "url", "title", "title_found")
    }
    return add(actor=actor, drafts=list(drafts.values()), action=Deed.Action.ADOPT)


@transaction.atomic
def edit(*, actor: User, post: Post, draft: Draft) -> Deed:
    _edit(post, draft)
    return log.record(actor, Deed.Action.EDIT, 1, posts=1, resources=[post.resource_id])


@transaction.atomic
def readdress(*, actor: User, addresses: Mapping[int, str]) -> Deed:
    """By the id of the entry. Learners' posts of the old addresses stay as they are."""
    changes = Change.load(entries().filter(id__among=addresses))
    for change in changes:
        post = change.post
        _edit(post, Draft.of(addresses[post.pk], title=post.title, note=post.note, tags=change.tags))
    resources = [change.post.resource_id for change in changes]
    return log.record(actor, Deed.Action.READDRESS, len(changes), posts=len(changes), resources=resources)


def check_free(post: Post, draft: Draft) -> None:
    if posts.own_post_at(post.owner, draft.key) not in (None, post):
        raise ValidationError(_("The catalogue has another entry for %s.") % draft.url)


def _edit(post: Post, draft: Draft) -> None:
    check_free(post, draft)
    filed = frozenset(post.filings.values_list("activity", flat=True))
    posts.edit_post(post, draft._replace(audience=Audience.EVERYONE, activities=filed))


def remove(*, actor: User, resources: Collection[int]) -> Deed:
    chosen = dict(entries().filter(resource__id__among=resources).values_list("pk", "resource"))
    deed = log.record(actor, Deed.Action.REMOVE, len(chosen), posts=len(chosen), resources=chosen.values())

    def delete(changes: list[Change]) -> None:
        for change in changes:
            change.post.deleted_at = timezone.now()

    change_many(User.objects.catalogue(), entries(), list(chosen), delete)
    return deed


@transaction.atomic
def confirm_import(*, actor: User, job: Import) -> None:
    if Import.objects.select_for_update().get(pk=job.pk).stage == Import.Stage.PREVIEWED:
        added, merged = job.preview["added"], job.preview["merged"]
        log.record(actor, Deed.Action.IMPORT, added + merged, posts=added)
        imports.confirm_import(job, audience=Audience.EVERYONE)


@transaction.atomic
def undo_import(*, actor: User, job: Import) -> None:
    job.refresh_from_db(from_queryset=Import.objects.select_for_update())
    if job.can_be_undone:
        added, merged = job.summary["added"], job.summary["merged"]
        log.record(actor, Deed.Action.UNDO_IMPORT, added + merged, posts=added)
        imports.undo_import(job)
