"""Noticing what has to be done: a pack to build, a model to get, posts to study or to ask about."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from crokodil.core import jobs
from crokodil.knowledge import consulting, studying
from crokodil.knowledge.models import Chore, Consultation, ModelDownload, PackBuild, Services, StudyRun
from crokodil.knowledge.outside import annotators, is_address
from crokodil.knowledge.tools import Tools
from recommender.content.sentences import SentenceModel, UnusableModelError
from recommender.sources.models import model_folder
from recommender.sources.service import ServiceError

_AFTER_A_FAILURE = timedelta(minutes=5)


def start_due(*, may_study: bool = True) -> int:
    """Return how many jobs were started."""
    tools = _up_to_date()
    due = [
        _build(),
        _download(tools.services),
        _consultation(tools),
        _study_run(tools) if may_study else None,
    ]
    return sum(_start(chore) for chore in due if chore and not chore.is_running)


def study_all() -> None:
    """Now, in this process, with what there is."""
    while (run := _study_run(_up_to_date())) and _start(run):
        jobs.run_unfinished(StudyRun)


def _up_to_date() -> Tools:
    """Take note of a pack that a command has installed, and of a model that was switched off."""
    tools = Tools()
    services = tools.services
    changed = {} if tools.versions.pack == services.pack_version else {"pack_version": tools.versions.pack}
    if services.model_name and not services.wanted_model:
        changed |= {"model_name": "", "model_version": ""}
    if changed:
        _use(**changed)
    return Tools() if changed else tools


def _build() -> PackBuild | None:
    build = PackBuild.current()
    return (
        build
        if build.dump and not build.ended_at and not (settings.OFFLINE and is_address(build.dump))
        else None
    )


def _download(services: Services) -> ModelDownload | None:
    """Also for a model in use whose files the last study run missed."""
    is_amiss = services.model_version and StudyRun.current().error
    if not services.wanted_model or (services.wanted_model == services.model_name and not is_amiss):
        return None
    download = ModelDownload.current()
    if download.name == services.wanted_model and _is_resting(download):
        return None
    download.name = services.wanted_model
    return download


def _study_run(tools: Tools) -> StudyRun | None:
    """With nothing to read them with, new posts wait. Old studies are still redone, to empty them."""
    unstudied, outdated = studying.backlog(tools.services)
    can_read = tools.versions.model or tools.versions.pack or annotators(tools.services, tools.edition)
    if not ((can_read and unstudied.exists()) or outdated.exists()):
        return None
    return None if _is_resting(run := StudyRun.current()) else run


def _consultation(tools: Tools) -> Consultation | None:
    if not consulting.backlog(tools).exists():
        return None
    return None if _is_resting(consultation := Consultation.current()) else consultation


def _is_resting(chore: Chore) -> bool:
    return bool(chore.error) and chore.ended_within(_AFTER_A_FAILURE)


@transaction.atomic
def _start(chore: Chore) -> bool:
    """False if another worker has started or ended one since it was read."""
    Services.locked()
    stored = type(chore).current()
    if is_free := not stored.is_running and stored.ended_at == chore.ended_at:
        chore.enqueue()
    return is_free


def get_model(job: ModelDownload) -> None:
    """Until it has arrived and works, the model before stays in use."""
    try:
        model = SentenceModel(model_folder(job.name, offline=settings.OFFLINE))
    except (ServiceError, UnusableModelError) as error:
        return job.end(str(error))
    if Services.current().wanted_model == job.name:
        _use(model_name=job.name, model_version=model.version)
        StudyRun.objects.update(error="")
    return job.end()


@transaction.atomic
def _use(**changed: str) -> None:
    services = Services.locked()
    Services.objects.update(**changed, generation=services.generation + 1)
