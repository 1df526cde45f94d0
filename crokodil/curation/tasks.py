from crokodil.core.celery import app
from crokodil.curation import merging, retagging, rulings
from crokodil.curation.models import Retagging, Review


@app.task
def retag(pk: int) -> None:
    if job := Retagging.claim(pk):
        retagging.run(job)


@app.task
def review(pk: int) -> None:
    if job := Review.claim(pk):
        merging.gather_stragglers(job.resources)
        rulings.enforce(job.resources, job.domains)
        job.delete()
