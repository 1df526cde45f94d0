from crokodil.core.celery import app
from crokodil.teaching import alerts, digests


@app.task
def check_classes() -> None:
    alerts.check_due()


@app.task
def send_digests() -> None:
    digests.send_due()
