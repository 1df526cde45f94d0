"""The Celery application, and the queues that keep slow work away from rounds."""

import os
from collections.abc import Sequence
from typing import Any

from celery import Celery, Task
from celery.signals import before_task_publish, task_prerun
from django.conf import settings
from django.db import close_old_connections, connection
from django.utils import translation

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crokodil.settings")

ROUNDS = "rounds"
IMPORTS = "imports"
REBUILDS = "rebuilds"
NETWORK = "network"
KNOWLEDGE = "knowledge"

app = Celery("crokodil")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.conf.task_default_queue = REBUILDS
app.conf.task_routes = {
    "crokodil.recommendations.tasks.fill_round": {"queue": ROUNDS},
    "crokodil.operations.tasks.sweep": {"queue": ROUNDS},
    "crokodil.knowledge.tasks.consult": {"queue": NETWORK},
    "crokodil.knowledge.tasks.try_connections": {"queue": NETWORK},
    "crokodil.knowledge.tasks.*": {"queue": KNOWLEDGE},
    "crokodil.operations.tasks.start_*": {"queue": KNOWLEDGE},
    "crokodil.exchange.tasks.*": {"queue": IMPORTS},
    "crokodil.teaching.tasks.send_digests": {"queue": NETWORK},
    "crokodil.lti.tasks.*": {"queue": IMPORTS if settings.OFFLINE else NETWORK},  # Offline, it has no worker.
    "crokodil.feeds.tasks.*": {"queue": NETWORK},
    "crokodil.lms.tasks.*": {"queue": IMPORTS},
    "crokodil.enrichment.tasks.read_upload": {"queue": IMPORTS},
    "crokodil.enrichment.tasks.*": {"queue": NETWORK},
}


def spread(task: Task, ids: Sequence[int], *, each: int, expires: float) -> None:
    """Hand regular work to whichever workers there are. What none begins in time comes up again."""
    for start in range(0, len(ids), each):
        task.apply_async((list(ids[start : start + each]),), expires=expires)


@task_prerun.connect
def _check_the_connection(task: Task, **_: Any) -> None:
    """As before a request. Celery would open a new one for each task, which takes longer than most do."""
    if not (task.request.is_eager or connection.in_atomic_block):
        close_old_connections()


@before_task_publish.connect
def _name_the_language(headers: dict[str, Any], **_: Any) -> None:
    """So that what a task stores for a user, such as an import's remarks, is in their language."""
    headers["user_language"] = translation.get_language()


@task_prerun.connect
def _use_that_language(task: Task, **_: Any) -> None:
    translation.activate(task.request.get("user_language") or settings.LANGUAGE_CODE)
