from crokodil.core.celery import app
from crokodil.knowledge import building, connections, consulting, studying, upkeep
from crokodil.knowledge.models import ConnectionTest, Consultation, ModelDownload, PackBuild, StudyRun


@app.task
def build_pack(pk: int) -> None:
    if job := PackBuild.claim(pk):
        building.run(job)


@app.task
def get_model(pk: int) -> None:
    if job := ModelDownload.claim(pk):
        upkeep.get_model(job)


@app.task
def study_posts(pk: int) -> None:
    if job := StudyRun.claim(pk):
        studying.run(job)


@app.task
def consult(pk: int) -> None:
    if job := Consultation.claim(pk):
        consulting.run(job)


@app.task
def try_connections(pk: int) -> None:
    if job := ConnectionTest.claim(pk):
        connections.run(job)
