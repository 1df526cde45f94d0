from django.core.management import call_command

from crokodil.core import jobs
from crokodil.core.celery import app
from crokodil.enrichment import uploads
from crokodil.exchange import imports
from crokodil.exchange.models import Import
from crokodil.knowledge import upkeep
from crokodil.library import trash
from crokodil.lms import removal
from crokodil.usage import expiry


@app.task
def sweep() -> None:
    jobs.resend_overdue()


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
    call_command("clearsessions")
