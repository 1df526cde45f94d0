from crokodil.core.celery import app
from crokodil.recommendations import relearning
from crokodil.recommendations.corpus import slices, snapshots
from crokodil.recommendations.exploring import filling
from crokodil.recommendations.models import Round, Slice


@app.task
def fill_round(round_id: int) -> None:
    Round.attempt(round_id, filling.fill)


@app.task
def refresh_snapshot() -> None:
    snapshots.refresh_patiently()


@app.task
def read_slice(pk: int) -> None:
    Slice.attempt(pk, slices.run)


@app.task
def relearn_weights() -> None:
    relearning.relearn_if_due()
