"""Days on which a class raises no alerts."""

from datetime import date

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, User
from crokodil.teaching import alerts
from crokodil.teaching.models import Holiday


def add_holiday(*, teacher: User, group: Group, first_day: date, last_day: date) -> None:
    require_teacher(teacher, group)
    if not group.holidays.filter(first_day=first_day, last_day=last_day).exists():
        group.holidays.create(first_day=first_day, last_day=last_day)
    alerts.check_soon(group)


def remove_holiday(*, teacher: User, holiday: Holiday) -> None:
    require_teacher(teacher, holiday.group)
    holiday.delete()
    alerts.check_soon(holiday.group)
