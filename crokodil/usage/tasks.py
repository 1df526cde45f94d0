from crokodil.core.celery import app
from crokodil.usage import relations


@app.task
def refresh_relations() -> None:
    relations.refresh(patiently=True)
