from crokodil.core.celery import app
from crokodil.knowledge import building, connections, consulting, indexing, studying, upkeep
from crokodil.knowledge.models import (
    ConnectionTest,
    Consultation,
    IndexRun,
    ModelDownload,
    PackBuild,
    StudyRun,
)


@app.task
def build_pack(pk: int) -> None:
    PackBuild.attempt(pk, building.run)


@app.task
def get_model(pk: int) -> None:
    ModelDownload.attempt(pk, upkeep.get_model)


@app.task
def study_posts(pk: int) -> None:
    StudyRun.attempt(pk, studying.run)


@app.task
def index_articles(pk: int) -> None:
    IndexRun.attempt(pk, indexing.run)


@app.task
def consult(pk: int) -> None:
    Consultation.attempt(pk, consulting.run)


@app.task
def try_connections(pk: int) -> None:
    ConnectionTest.attempt(pk, connections.run)
