from crokodil.core.celery import app
from crokodil.lms import imports, removal
from crokodil.lms.models import LogImport


@app.task
def run_import(import_id: int) -> None:
    LogImport.attempt(import_id, _run)


def _run(job: LogImport) -> None:
    (removal.run if job.stage == LogImport.Stage.REMOVING else imports.run)(job)
