"""Noticing what has to be done: a pack to build or index, a model to get, posts to study or to ask about."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from crokodil.core import jobs
from crokodil.knowledge import building, consulting, indexing, studying
from crokodil.knowledge.models import (
    Chore,
    Consultation,
    IndexRun,
    ModelDownload,
    PackBuild,
    Services,
    Study,
    StudyRun,
)
from crokodil.knowledge.outside import annotators
from crokodil.knowledge.tools import Tools
from recommender.content.sentences import SentenceModel, UnusableModelError
from recommender.knowledge import wikifier
from recommender.sources.models import model_folder
from recommender.sources.service import ServiceError

_AFTER_A_FAILURE = timedelta(minutes=5)


def start_due() -> int:
    """Return how many jobs were started."""
    return start_local() + start_consultation()


def start_local(*, may_study: bool = True) -> int:
    """With nothing to do, this takes a few lookups by index."""
    tools = _up_to_date()
    studies = _study_runs(tools) if may_study else []
    return sum(map(_start, [_build(), _download(tools), *studies, _index_run(tools)]))


def start_consultation() -> int:
    """With an annotator switched on, this looks through all studies."""
    consultation = Consultation.current()
    is_resting = consultation.error and consultation.ended_within(_AFTER_A_FAILURE)
    return not is_resting and consulting.backlog(Tools()).exists() and _start(consultation)


def study_all() -> None:
    """Now, in this process, with what there is."""
    while sum(map(_start, _study_runs(_up_to_date()))):
        jobs.run_unfinished(StudyRun)


def _up_to_date() -> Tools:
    """Take note of a new pack or annotator, a model that was switched off, and files that are back."""
    tools = Tools()
    services, versions = tools.services, tools.versions
    if versions.pack != services.pack_version:
        _use(
            pack_version=versions.pack,
            pack_installed=tools.pack_installed,
            annotator_version=wikifier.VERSION,
        )
    elif versions.pack and services.annotator_version < wikifier.VERSION:
        _use(annotator_version=wikifier.VERSION)
    elif services.model_name and not services.wanted_model:
        _use(model_name="", model_version="")
    else:
        if StudyRun.objects.exclude(error="").filter(due_at=None).exists() and not tools.lack:
            Study.objects.exclude(model_version=versions.model, pack_version=versions.pack).update(
                generation=0
            )
            StudyRun.objects.update(error="")
        return tools
    return Tools()


def _build() -> PackBuild | None:
    build = PackBuild.current()
    return build if build.is_wanted and not building.waits_to_be_online(build) else None


def _download(tools: Tools) -> ModelDownload | None:
    """Also of the model in use, if its files have been missed."""
    wanted, download = tools.services.wanted_model, ModelDownload.current()
    was_just_tried = download.name == wanted and download.ended_within(_AFTER_A_FAILURE)
    if wanted == tools.services.model_name:
        is_due = StudyRun.latest_error() and tools.reader.model is None and not was_just_tried
    else:
        is_due = not (was_just_tried and download.error)
    download.name = wanted
    return download if wanted and is_due else None


def _index_run(tools: Tools) -> IndexRun | None:
    if not indexing.backlog(tools):
        return None
    job = IndexRun.current()
    return None if job.error and job.ended_within(_AFTER_A_FAILURE) else job


def _study_runs(tools: Tools) -> list[StudyRun]:
    """With nothing to read them with, new posts wait. Old studies are still redone, to empty them."""
    unstudied, outdated = studying.backlog(tools.services)
    can_read = tools.versions.model or tools.versions.pack or annotators(tools.services, tools.edition)
    waiting = [unstudied, outdated] if can_read else [outdated]
    idle = (lane for lane in StudyRun.lanes() if not lane.is_running)
    return [lane for lane in idle if any(lane.share_of(posts).exists() for posts in waiting)]


def _start(chore: Chore | None) -> bool:
    """False if it is running, or has been started, ended or called off since it was read."""
    if chore is None or chore.is_running:
        return False
    with transaction.atomic():
        Services.locked()
        stored = type(chore).current(chore.pk)
        is_same = (stored.ended_at, stored._state.adding) == (chore.ended_at, chore._state.adding)
        if is_free := is_same and not stored.is_running:
            chore.enqueue()
    return is_free


def get_model(job: ModelDownload) -> None:
    """Until it has arrived and works, the model before stays in use."""
    try:
        model = SentenceModel(model_folder(job.name, offline=settings.OFFLINE))
    except (ServiceError, UnusableModelError) as error:
        return job.end(str(error))
    services = Services.current()
    if services.wanted_model == job.name and (services.model_name, services.model_version) != (
        job.name,
        model.version,
    ):
        _use(model_name=job.name, model_version=model.version)
    return job.end()


@transaction.atomic
def _use(**changed: object) -> None:
    Services.objects.update(**changed, generation=Services.locked().generation + 1)
