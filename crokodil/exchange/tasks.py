from crokodil.core.celery import IMPORTS, app
from crokodil.exchange import uploads
from crokodil.exchange.models import Import


@app.task(queue=IMPORTS)
def run_import(import_id: int) -> None:
    if job := Import.claim(import_id):
        uploads.run(job)
