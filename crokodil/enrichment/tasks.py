from crokodil.core.celery import app
from crokodil.enrichment import fetching, schedule, uploads
from crokodil.enrichment.models import Fetch, Upload


@app.task
def start_fetches() -> None:
    schedule.start_due()


@app.task
def fetch(post_id: int) -> None:
    if job := Fetch.claim(post_id):
        fetching.run(job)


@app.task
def read_upload(upload_id: int) -> None:
    if upload := Upload.claim(upload_id):
        uploads.read(upload)
