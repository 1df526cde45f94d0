from django.core.management import call_command

from crokodil.core import jobs
from crokodil.core.celery import app
from crokodil.exchange import uploads
from crokodil.library import trash


@app.task
def sweep() -> None:
    jobs.resend_overdue()


@app.task
def clear_out() -> None:
    trash.remove_expired()
    uploads.remove_expired()
    call_command("clearsessions")
