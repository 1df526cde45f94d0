"""Keeping a restore from bringing back accounts that were erased since its backup was made."""

from dataclasses import dataclass

from crokodil.accounts.models import Group, Membership, User
from crokodil.privacy import closing, register
from crokodil.privacy.models import Erasure


@dataclass(frozen=True)
class Closed:
    accounts: int
    gaps: list[str]
    """What they leave undone, in lines for whoever runs the site."""


def register_pending() -> None:
    """Register the closed accounts that no worker has got to, before their rows are replaced."""
    for user in User.objects.filter(pk__in=Erasure.objects.values("user")):
        register.enter(user)


def close_again() -> Closed:
    """Close the revived accounts, even if the successors that they had found are not in the backup."""
    revived = register.revived()
    had_admin = any(user.is_superuser for user in revived)
    classes = {group.pk for user in revived for group in Group.objects.taught_by(user)}
    for user in revived:
        closing.close_regardless(user)
    taught = Membership.objects.filter(role=Membership.Role.TEACHER).values("group")
    untaught = Group.objects.filter(id__among=classes, deleted_at=None).exclude(pk__in=taught)
    gaps = [f"The class “{group}” has lost its last teacher. An admin can add one." for group in untaught]
    if had_admin and not User.objects.filter(is_active=True, is_superuser=True).exists():
        gaps.append("The site has no admin left. `crokodil add_user NAME --admin` makes one.")
    return Closed(len(revived), gaps)
