"""Whose days are meant."""

from functools import cache
from zoneinfo import available_timezones

from crokodil.accounts.models import Group, Membership


@cache
def zones() -> frozenset[str]:
    return frozenset(available_timezones() - {"Factory", "localtime"})


@cache
def zone_choices() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in sorted(zones())]


def zone_of(group: Group) -> str | None:
    """A class keeps the days of its first teacher who has a time zone."""
    teachers = group.memberships.filter(role=Membership.Role.TEACHER, user__time_zone__among=zones())
    return teachers.order_by("pk").values_list("user__time_zone", flat=True).first()
