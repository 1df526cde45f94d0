"""Days in the present time zone, and seconds since 1970."""

from datetime import date, datetime, time, timedelta

from django.utils import timezone


def midnight(day: date, days: int = 0) -> int:
    start = datetime.combine(day + timedelta(days=days), time(), timezone.get_current_timezone())
    return int(start.timestamp())


def day_of(second: int) -> date:
    return datetime.fromtimestamp(second, timezone.get_current_timezone()).date()
