from crokodil.core.celery import app
from crokodil.enrichment import fetching, schedule, uploads
from crokodil.enrichment.models import Fetch, Upload


@app.task
def start_fetches() -> None:
    schedule.start_due()


@app.task
def fetch(post_id: int) -> None:
    Fetch.attempt(post_id, fetching.run)


@app.task
def read_upload(upload_id: int) -> None:
    Upload.attempt(upload_id, uploads.read)
