from crokodil.core.celery import app
from crokodil.privacy import erasing
from crokodil.privacy.models import Erasure


@app.task
def erase(erasure_id: int) -> None:
    Erasure.attempt(erasure_id, erasing.run)
