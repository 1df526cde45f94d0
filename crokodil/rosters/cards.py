"""Sign-in cards, and a teacher's reset of a password."""

from collections.abc import Sequence
from typing import NamedTuple

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts import locks, notices
from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Membership, Notice, User
from crokodil.core.text import natural
from crokodil.core.wording import grouped
from crokodil.lms.classes import lock
from crokodil.rosters.models import Handout, Issue
from crokodil.rosters.passwords import Passwords, digest
from crokodil.rosters.tables import MAX_PEOPLE

PLAIN_LEARNER = {
    "is_active": True,
    "is_teacher": False,
    "is_staff": False,
    "is_superuser": False,
    "guest_of": None,
}


class Card(NamedTuple):
    user: User
    password: str


class Cards(NamedTuple):
    valid: list[Card]
    spent: int
    """How many are left out of a repeated request, having been used or replaced since."""


def resettable(group: Group) -> QuerySet[User]:
    """The accounts whose password the class's teachers may reset: those that it made, or another class
    that all of them teach, such as last term's.
    """
    makers = Group.objects.all()
    for teacher in group.memberships.filter(role=Membership.Role.TEACHER).values_list("user", flat=True):
        makers = makers.filter(memberships__user=teacher, memberships__role=Membership.Role.TEACHER)
    return group.learners().filter(created_for__in=makers, **PLAIN_LEARNER)


def unused(group: Group) -> QuerySet[User]:
    return resettable(group).filter(last_login=None)


def reset_password(*, teacher: User, group: Group, learner: User, submission: str = "") -> Cards:
    require_teacher(teacher, group)
    if not resettable(group).filter(pk=learner.pk).exists():
        raise PermissionDenied(_("A teacher can reset only the password of an account that the class made."))
    passwords = Passwords(submission, teacher.pk, group.pk, learner.pk)
    return _reset(teacher, group, resettable(group).filter(pk=learner.pk), passwords)


def renew_unused(*, teacher: User, group: Group, submission: str = "") -> Cards:
    """New cards for all who have never signed in."""
    require_teacher(teacher, group)
    if unused(group).count() > MAX_PEOPLE:
        raise ValidationError(_("At most %s cards can be made at once.") % grouped(MAX_PEOPLE))
    return _reset(teacher, group, unused(group), Passwords(submission, teacher.pk, group.pk, "unused"))


def _reset(teacher: User, group: Group, learners: QuerySet[User], passwords: Passwords) -> Cards:
    passwords.prepare(learners.count())
    with transaction.atomic():
        handout, is_new = open_handout(teacher, group, passwords)
        if is_new:
            users = sorted(learners, key=lambda user: natural(str(user)))
            for number, user in enumerate(users):
                user.password = passwords.hashed(number)  # Which ends its sessions.
                user.save(update_fields=["password"])
            SocialAccount.objects.filter(user__in=users).delete()  # Whoever held the card may have linked it.
            locks.note_reset(User.objects.filter(id__among=[user.pk for user in users]))
            record_issues(handout, users)
            notices.send(users, Notice.Kind.NEW_PASSWORD, actor=teacher)
    return cards_of(handout, passwords)


def open_handout(teacher: User, group: Group, passwords: Passwords) -> tuple[Handout, bool]:
    """In a transaction. A double click waits here, and then finds the first click's handout."""
    lock(group)
    return group.handouts.get_or_create(request=passwords.request, defaults={"teacher": teacher})


def record_issues(handout: Handout, users: Sequence[User]) -> None:
    Issue.objects.bulk_create(
        Issue(handout=handout, user=user, number=number, seal=_seal(user))
        for number, user in enumerate(users)
    )


def cards_of(handout: Handout, passwords: Passwords) -> Cards:
    issues = list(handout.issues.select_related("user").order_by("number"))
    allowed = set(resettable(handout.group).values_list("pk", flat=True))
    valid = [issue for issue in issues if issue.user_id in allowed and issue.seal == _seal(issue.user)]
    return Cards(
        [Card(issue.user, passwords.plain(issue.number)) for issue in valid], len(issues) - len(valid)
    )


def _seal(user: User) -> str:
    return digest("seal", user.password)
