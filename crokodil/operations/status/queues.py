"""How many messages wait on each queue, and whether the scheduler and the workers are there."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from kombu import Connection
from kombu.exceptions import ChannelError

from crokodil.core import celery
from crokodil.operations.models import Heartbeat

PURPOSES = {
    celery.ROUNDS: gettext_lazy("Rounds of recommendations"),
    celery.IMPORTS: gettext_lazy("Imports and uploads"),
    celery.REBUILDS: gettext_lazy("Snapshots, relations and alerts"),
    celery.KNOWLEDGE: gettext_lazy("Concepts and vectors"),
    celery.NETWORK: gettext_lazy("Pages, subscriptions and outside services"),
}
BEAT_SECONDS = 15
SILENT_AFTER = timedelta(seconds=90)
BROKER_SECONDS = 2.0


@dataclass(frozen=True)
class Queue:
    name: str
    waiting: int | None
    """None if the broker cannot be reached."""
    answered_at: datetime | None

    @property
    def purpose(self) -> str:
        return str(PURPOSES[self.name])

    @property
    def is_used(self) -> bool:
        return is_used(self.name)

    @property
    def is_silent(self) -> bool:
        return self.is_used and (not self.answered_at or timezone.now() - self.answered_at > SILENT_AFTER)


def is_used(queue: str) -> bool:
    return not (settings.OFFLINE and queue == celery.NETWORK)


def answer(queue: str) -> None:
    beat = Heartbeat(queue=queue, answered_at=timezone.now())
    Heartbeat.objects.bulk_create(
        [beat], update_conflicts=True, unique_fields=["queue"], update_fields=["answered_at"]
    )


def queues() -> list[Queue]:
    waiting, answers = lengths(), dict(Heartbeat.objects.values_list("queue", "answered_at"))
    return [Queue(name, waiting.get(name), answers.get(name)) for name in PURPOSES]


def lengths() -> dict[str, int]:
    """Empty if the broker cannot be reached."""
    thread = ThreadPoolExecutor(1, "broker")  # Nothing can interrupt a name look-up.
    try:
        return thread.submit(_ask_broker).result(BROKER_SECONDS)
    except Exception:  # Each transport has errors of its own.
        return {}
    finally:
        thread.shutdown(wait=False)


def _ask_broker() -> dict[str, int]:
    timeouts = {"socket_timeout": BROKER_SECONDS, "socket_connect_timeout": BROKER_SECONDS}
    with Connection(
        settings.CELERY_BROKER_URL,
        transport=getattr(settings, "CELERY_BROKER_TRANSPORT", None),
        transport_options=getattr(settings, "CELERY_BROKER_TRANSPORT_OPTIONS", {}) | timeouts,
    ) as connection:
        connection.ensure_connection(max_retries=0)
        return {name: _length(connection.default_channel, name) for name in PURPOSES}


def _length(channel: Any, queue: str) -> int:
    try:
        return int(channel.queue_declare(queue, passive=True).message_count)
    except ChannelError:  # In Redis, an empty queue does not exist.
        return 0


def problems(all_queues: list[Queue]) -> list[str]:
    """The scheduler asks on every queue. So silence with nothing waiting is its silence."""
    used = [queue for queue in all_queues if queue.is_used]
    silent = [queue for queue in used if queue.is_silent]
    if any(queue.waiting is None for queue in used):
        return [_("The broker cannot be reached, so no background work is being done.")]
    if silent != used:
        text = _("The worker for the queue “%s” seems to be down, or is held up by long work.")
        return [text % queue.name for queue in silent]
    if all(queue.waiting for queue in used):
        return [_("The workers seem to be down: messages wait on every queue, and none is answered.")]
    return [_("The scheduler seems to be down: nothing asks the workers to do their regular work.")]
