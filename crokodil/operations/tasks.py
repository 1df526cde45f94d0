from typing import Any

from celery import signals
from django.core.management import call_command

from crokodil.accounts import browsers, notices
from crokodil.core import jobs
from crokodil.core.celery import app
from crokodil.curation import reports
from crokodil.enrichment import uploads
from crokodil.exchange import imports
from crokodil.exchange.models import Import
from crokodil.knowledge import upkeep
from crokodil.library import trash
from crokodil.lms import removal
from crokodil.lti import expiry as lti_expiry
from crokodil.operations import secret_key
from crokodil.operations.backups import automatic
from crokodil.operations.status import crashes, queues
from crokodil.privacy import erasing
from crokodil.recommendations.corpus import snapshots
from crokodil.teaching import student_view
from crokodil.usage import expiry, relations


@app.task
def sweep() -> None:
    jobs.resend_overdue()


@app.task
def heartbeat(queue: str) -> None:
    queues.answer(queue)


for _queue in filter(queues.is_used, queues.PURPOSES):
    # It outlasts a backlog, so that a busy worker still answers.
    app.add_periodic_task(
        queues.BEAT_SECONDS, heartbeat.s(_queue), name=f"heartbeat {_queue}", queue=_queue, expires=600
    )


@signals.task_failure.connect
def _record_crash(sender: Any, args: Any, exception: BaseException, **_others: Any) -> None:
    crashes.record(sender.name, args, exception)


@signals.task_prerun.connect
def _follow_the_secret_key(**_others: Any) -> None:
    secret_key.follow()


@app.task
def start_chores() -> None:
    """Somebody waits for an import, and nobody for the studying of posts."""
    upkeep.start_local(may_study=not Import.objects.filter(due_at__isnull=False).exists())


@app.task
def start_consultation() -> None:
    upkeep.start_consultation()


@app.task
def clear_out() -> None:
    trash.remove_expired()
    expiry.remove_expired()
    removal.remove_expired()
    imports.remove_expired()
    uploads.remove_orphans()
    snapshots.remove_orphans()
    relations.remove_orphans()
    student_view.remove_abandoned()
    lti_expiry.remove_expired()
    notices.remove_expired()
    reports.remove_expired()
    browsers.remove_expired()
    erasing.retry_abandoned()
    automatic.remove_expired()
    call_command("clearsessions")
