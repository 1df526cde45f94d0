"""The guest as whom a learner goes on with the lesson while their account is locked.

A guest has nothing of the account's, so no page can give that away. Each reset brings a new guest, and all
that they did moves into the account when it is unlocked.
"""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, Membership, User
from crokodil.curation.following import follow
from crokodil.curation.merging import combine_posts
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.classes import classes_learnt_in
from crokodil.library.models import Filing, Post, Tagging
from crokodil.library.models.posts import Restriction
from crokodil.rosters.models import Issue


def stand_in_for(user: User) -> User | None:
    """Return the locked account's guest, made if need be, or None if there is no class for it to be in."""
    if not (user.locked_at and (classes := _open_classes(user))):
        return None
    key = f"{user.locked_at:%Y%m%d%H%M%S%f}"
    name = _("%s (guest)") % str(user)[:130]
    defaults = {"guest_of": classes[0], "name": name, "is_active": False, "password": "!"}
    guest = user.stand_ins.get_or_create(username=f"(for-{user.pk}:{key})", defaults=defaults)[0]
    if guest.guest_of_id != classes[0].pk:
        guest.guest_of = classes[0]
        guest.save(update_fields=["guest_of"])
    seats = user.memberships.filter(Q(group__in=classes) | Q(group__part_of__in=classes))
    if set(seats.values_list("pk", flat=True)) != set(guest.memberships.values_list("through", flat=True)):
        guest.memberships.exclude(through__in=seats).delete()
        copies = [Membership(group_id=seat.group_id, user=guest, through=seat) for seat in seats]
        Membership.objects.bulk_create(copies, ignore_conflicts=True)
    return guest


def _open_classes(user: User) -> list[Group]:
    """The learner's classes that the maker of their last card teaches, and so sees anyway."""
    card = Issue.objects.filter(user=user).select_related("handout__teacher").order_by("pk").last()
    classes = classes_learnt_in(user)
    if card and card.handout.teacher:
        taught = classes.filter(pk__in=Group.objects.taught_by(card.handout.teacher))
        return sorted(taught, key=lambda group: group.pk != card.handout.group_id)
    return list(classes.filter(pk=user.created_for_id or 0))


@transaction.atomic
def absorb(user: User) -> int:
    """Move all that the account's guests did into it. Return how many posts fewer people see for that."""
    writer.lock(user)
    narrowed = 0
    for guest in user.stand_ins.order_by("pk"):
        writer.lock(guest)
        both = user.posts.live().filter(resource__in=guest.posts.live().values("resource"))
        narrowed += sum(
            _combine(kept, guest.posts.live().get(resource=kept.resource_id)) for kept in list(both)
        )
        moving = list(guest.posts.live().values_list("pk", flat=True))
        for model in (Tagging, Filing):
            model.objects.filter(post__owner__in=[user, guest], owner=guest.pk).update(owner=user.pk)
        follow(User, guest.pk, user.pk, but=[Membership])
        writer.renew(user, Post.objects.filter(id__among=moving))
        guest.delete()
    return narrowed


def _combine(kept: Post, other: Post) -> bool:
    """Make one post of two. If they do not fit into one, the guest's waits under Deleted."""
    try:
        with transaction.atomic():
            is_narrowed = combine_posts(kept, other)
    except ValidationError:
        change = Change.of(other)
        change.post.deleted_at = timezone.now()
        writer.write(other.owner, [change])
        return True
    # Its owner is told at once, and the mark would say that an admin did this.
    Post.objects.filter(pk=kept.pk, restriction=Restriction.NARROWED).update(restriction="")
    return is_narrowed
