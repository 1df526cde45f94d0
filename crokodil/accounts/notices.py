"""Telling people, inside the site, what others have done for them."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from crokodil.accounts.models import Block, Notice, User

KEPT_FOR = timedelta(days=90)


def send(users: Iterable[User], kind: Notice.Kind, *, actor: User, subject: int = 0) -> None:
    send_each(((user.pk, subject) for user in users), kind, actor=actor)


def send_each(subjects: Iterable[tuple[int, int]], kind: Notice.Kind, *, actor: User) -> None:
    """Given the ids of a user and a subject. A second notice of the same thing renews the first."""
    spared = {actor.pk, *Block.objects.filter(blocked=actor).values_list("blocker", flat=True)}
    Notice.objects.bulk_create(
        (
            Notice(user_id=user, kind=kind, actor=actor, subject=subject)
            for user, subject in subjects
            if user not in spared
        ),
        update_conflicts=True,
        unique_fields=["user", "kind", "actor", "subject"],
        update_fields=["at", "is_read"],
    )


def withdraw(*kinds: Notice.Kind, between: tuple[User, User]) -> None:
    first, second = between
    Notice.objects.filter(Q(user=first, actor=second) | Q(user=second, actor=first), kind__in=kinds).delete()


def remove_expired() -> None:
    Notice.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
