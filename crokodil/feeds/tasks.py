from crokodil.core.celery import app
from crokodil.feeds import checking, subscriptions
from crokodil.feeds.models import Subscription


@app.task
def start_checks() -> None:
    subscriptions.start_due()


@app.task
def check(subscription_id: int) -> None:
    Subscription.attempt(subscription_id, checking.run)
