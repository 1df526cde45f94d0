from django.db.models import F

from crokodil.core.celery import app, spread
from crokodil.teaching import alerts, digests


@app.task
def check_classes() -> None:
    longest_unchecked_first = alerts.due().order_by(F("watch__checked_at").asc(nulls_first=True))
    spread(check_some_classes, list(longest_unchecked_first.values_list("pk", flat=True)), each=10, expires=5)


@app.task
def check_some_classes(ids: list[int]) -> None:
    alerts.check_due(among=ids)


@app.task
def send_digests() -> None:
    digests.send_due()
