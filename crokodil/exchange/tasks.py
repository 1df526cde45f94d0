from crokodil.core.celery import app
from crokodil.exchange import imports
from crokodil.exchange.models import Import


@app.task
def run_import(import_id: int) -> None:
    Import.attempt(import_id, imports.run)
