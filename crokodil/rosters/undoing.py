"""Taking back a wrong roster, as far as nobody has built on it."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Membership, User
from crokodil.library.models import Activity, Filing, Post
from crokodil.lms.classes import lock
from crokodil.rosters.cards import unused
from crokodil.rosters.models import Handout, Listing
from crokodil.teaching.splitting import place

Outcome = Listing.Outcome


class Undone(NamedTuple):
    removed: int
    kept: int


def undoable(group: Group) -> QuerySet[Handout]:
    """The class's rosters that changed something, until one of the accounts that they made is used."""
    made = Q(listings__outcome=Outcome.CREATED)
    counted = group.handouts.annotate(
        size=Count("listings"),
        changed=Count(
            "listings", ~Q(listings__outcome=Outcome.PRESENT) | Q(listings__moved_to__isnull=False)
        ),
        used=Count("listings", made & Q(listings__user__last_login__isnull=False)),
    )
    return counted.filter(changed__gt=0, used=0).order_by("-pk")


@transaction.atomic
def undo(*, teacher: User, handout: Handout) -> Undone:
    """Whoever a later roster lists stays, and so does an account that is in use."""
    group = handout.group
    require_teacher(teacher, group)
    lock(group)
    before = group.learners().count()
    added = handout.listings.exclude(outcome=Outcome.PRESENT).filter(user__in=group.learners()).count()
    _pass_on(handout)
    made, joined = (
        handout.listings.filter(outcome=each).values("user") for each in (Outcome.CREATED, Outcome.JOINED)
    )
    _unseat(teacher, handout)
    _idle(group).filter(pk__in=made).delete()
    group.memberships.filter(user__in=joined, role=Membership.Role.MEMBER).delete()
    for part in handout.new_groups.all():
        if _is_empty(part):
            part.delete()
    Handout.objects.filter(pk=handout.pk).delete()
    removed = before - group.learners().count()
    return Undone(removed, added - removed)


def _pass_on(handout: Handout) -> None:
    """The next roster that lists somebody counts from now on as the one that added them."""
    later = Listing.objects.filter(handout__group=handout.group, handout__gt=handout.pk)
    heirs = dict(later.order_by("-pk").values_list("user", "pk"))
    for listing in handout.listings.filter(user__id__among=heirs):
        Listing.objects.filter(pk=heirs[listing.user_id], outcome=Outcome.PRESENT).update(
            outcome=listing.outcome
        )
        listing.delete()


def _unseat(teacher: User, handout: Handout) -> None:
    moved = handout.listings.filter(user__memberships__group=F("moved_to")).exclude(outcome=Outcome.CREATED)
    origins = {listing.user_id: listing.moved_from for listing in moved.select_related("moved_from")}
    places = {pk: part if part and not part.deleted_at else None for pk, part in origins.items()}
    place(teacher=teacher, group=handout.group, places=places)


def _idle(group: Group) -> QuerySet[User]:
    elsewhere = Membership.objects.filter(user=OuterRef("pk"), group__part_of=None).exclude(group=group)
    posts = Post.objects.filter(owner=OuterRef("pk"))
    return unused(group).filter(~Exists(elsewhere), ~Exists(posts), auth_token=None)


def _is_empty(part: Group) -> bool:
    has_work = (
        Filing.objects.filter(activity=part.root).exists()
        or Activity.objects.filter(parent=part.root).exists()
    )
    return not has_work and not part.learners().exists()
