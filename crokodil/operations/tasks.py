from django.core.management import call_command

from crokodil.core import jobs
from crokodil.core.celery import app
from crokodil.enrichment import uploads
from crokodil.exchange import imports
from crokodil.library import trash


@app.task
def sweep() -> None:
    jobs.resend_overdue()


@app.task
def clear_out() -> None:
    trash.remove_expired()
    imports.remove_expired()
    uploads.remove_orphans()
    call_command("clearsessions")
