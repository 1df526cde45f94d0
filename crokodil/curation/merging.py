"""Merging resources. The duplicate's row stays, and leads whoever saves its address to the survivor."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from crokodil.accounts.models import Notice, User
from crokodil.curation import log, rulings
from crokodil.curation.following import follow, move_each
from crokodil.curation.models import Deed
from crokodil.enrichment.models import Fetch
from crokodil.knowledge.models import Study
from crokodil.library import merging
from crokodil.library.identities import survivors_of
from crokodil.library.models import Filing, Post, PostText, Resource, SearchEntry, Tagging
from crokodil.library.rulings import lock_owners
from crokodil.library.sharing import shared_posts
from crokodil.recommendations.models import RoundItem
from crokodil.usage.models import RelationSet

MAX_AT_ONCE = 20
_PARTS_OF_A_POST = (Filing, Tagging, PostText, SearchEntry, Study, Fetch)


class Merged(NamedTuple):
    """What an admin is told of a merge. It counts only shared posts."""

    links: int
    posts: int
    narrowed: int
    """Posts that were made of two, and that fewer people see now."""


@transaction.atomic
def merge_links(*, actor: User, survivor: int, duplicates: Collection[int]) -> Merged:
    """Raises ValidationError, and changes nothing, if anything would be lost."""
    found = list(Resource.objects.filter(pk__in=[survivor, *duplicates]).order_by("pk").select_for_update())
    if len(found) > MAX_AT_ONCE:
        raise ValidationError(_("Merge at most %d links into one at a time.") % MAX_AT_ONCE)
    if any(resource.key.startswith("/") for resource in found):
        raise ValidationError(_("Uploaded files cannot be merged: each is told by its content."))
    if not any(resource.pk == survivor and not resource.merged_into_id for resource in found):
        raise ValidationError(_("The link to keep has itself been merged into another."))
    ids = [resource.pk for resource in found if resource.pk != survivor and not resource.merged_into_id]
    shared = shared_posts().filter(resource__in=[survivor, *ids])
    posts, were_shared = shared.exclude(resource=survivor).count(), set(shared.values_list("pk", flat=True))
    narrowed = {pk for duplicate in ids for pk in _absorb(duplicate, survivor)}
    rulings.enforce([survivor])
    rulings.review_later([survivor])
    log.record(actor, Deed.Action.MERGE_LINKS, len(ids), posts=posts, resources=[survivor, *ids])
    return Merged(len(ids), posts, len(narrowed & were_shared))


def gather_stragglers(survivors: Collection[int]) -> None:
    """Posts of a duplicate that were being saved while it was merged."""
    merged = Resource.objects.filter(merged_into__isnull=False, merged_into__id__among=survivors)
    late = Post.objects.filter(resource__in=merged).values_list("resource", flat=True)
    for duplicate, survivor in survivors_of(set(late)).items():
        with suppress(ValidationError), transaction.atomic():
            _absorb(duplicate, survivor)


def people_with_several(resources: Collection[int]) -> int:
    owners = Counter(shared_posts().filter(resource__in=resources).values_list("owner", flat=True))
    return sum(count > 1 for count in owners.values())


def _absorb(duplicate: int, survivor: int) -> list[int]:
    """Return the posts that were narrowed."""
    lock_owners(Post.objects.filter(resource__in=[duplicate, survivor]).values_list("owner", flat=True))
    others = Post.objects.live().filter(resource=duplicate)
    both = Post.objects.live().filter(resource=survivor, owner__in=others.values("owner"))
    narrowed = [kept.pk for kept in list(both) if combine_posts(kept, others.get(owner=kept.owner_id))]
    merging.move_posts(duplicate, survivor)
    _thin_out_rounds(duplicate, survivor)
    follow(Resource, duplicate, survivor, but=[Post])
    _reanchor(duplicate, survivor)
    Resource.objects.filter(pk=duplicate).update(merged_into=survivor)
    RelationSet.objects.update(source="")  # They tell that events have changed only by their ids.
    return narrowed


def combine_posts(kept: Post, other: Post) -> bool:
    """Put a post, and all that points to it, into another. Return whether fewer people see that one."""
    is_narrowed = merging.combine(kept, other)
    follow(Post, other.pk, kept.pk, but=_PARTS_OF_A_POST)
    move_each(Notice.objects.filter(kind=Notice.Kind.COMMENT, subject=other.pk), subject=kept.pk)
    other.delete()
    return is_narrowed


def _thin_out_rounds(duplicate: int, survivor: int) -> None:
    """An exploration has no resource twice. The item that was rated last stays."""
    items = RoundItem.objects.filter(resource__in=[duplicate, survivor])
    ranked = items.order_by(F("rated_at").desc(nulls_last=True), "pk")
    by_exploration = defaultdict(list)
    for exploration, pk in ranked.values_list("round__exploration", "pk"):
        by_exploration[exploration].append(pk)
    items.filter(id__among=[pk for ids in by_exploration.values() for pk in ids[1:]]).delete()


def _reanchor(duplicate: int, survivor: int) -> None:
    """Stored reasons name the resource that they compare an item with."""
    items = list(RoundItem.objects.filter(grounds__icontains=str(duplicate)).only("grounds"))
    for ground in (ground for item in items for ground in item.grounds):
        if ground["anchor"] == duplicate:
            ground["anchor"] = survivor
    RoundItem.objects.bulk_update(items, ["grounds"], batch_size=200)
