from crokodil.core.celery import app
from crokodil.recommendations import filling, relearning, snapshots
from crokodil.recommendations.models import Round


@app.task
def fill_round(round_id: int) -> None:
    if pending := Round.claim(round_id):
        filling.fill(pending)


@app.task
def refresh_snapshot() -> None:
    snapshots.refresh()


@app.task
def relearn_weights() -> None:
    relearning.relearn_if_due()
