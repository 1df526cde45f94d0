from crokodil.core.celery import app
from crokodil.curation import merging, retagging, rulings
from crokodil.curation.models import Retagging, Review


@app.task
def retag(pk: int) -> None:
    Retagging.attempt(pk, retagging.run)


@app.task
def review(pk: int) -> None:
    Review.attempt(pk, _review)


def _review(job: Review) -> None:
    merging.gather_stragglers(job.resources)
    rulings.enforce(job.resources, job.domains)
    job.leased_row().delete()
