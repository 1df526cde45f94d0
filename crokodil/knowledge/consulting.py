"""Asking the outside annotators about shared web pages. What they answer joins the local concepts."""

import time
from collections import defaultdict

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from crokodil.core.text import one_line
from crokodil.knowledge.models import Consultation, Removal, Services, Study
from crokodil.knowledge.outside import annotators
from crokodil.knowledge.studying import together
from crokodil.knowledge.texts import digest, may_leave, texts_of
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Post
from recommender.knowledge.annotation import best_first
from recommender.sources.service import ServiceError

_SECONDS_PER_RUN = 30
_KEPT, _FAILURES = 50, 3


def backlog(tools: Tools) -> QuerySet[Study]:
    if settings.OFFLINE or not (asked := _asked(tools)):
        return Study.objects.none()
    shared = may_leave(Post.objects.filter(unstudied=False))
    return Study.objects.exclude(page_digest="").exclude(asked=asked).filter(post__in=shared)


def _asked(tools: Tools) -> str:
    return digest(*(annotator.url for annotator in annotators(tools.services, tools.edition).values()))


def run(job: Consultation) -> None:
    """A page that they fail on waits for the next run. Chance picks among the rest, so it blocks none."""
    until, errors = time.monotonic() + _SECONDS_PER_RUN, list[str]()
    waiting = backlog(Tools())
    for pk in waiting.order_by("?" if job.error else "-pk").values_list("pk", flat=True)[:100]:
        try:
            _consult(pk, Tools())
        except ServiceError as error:
            errors.append(str(error))
        if len(errors) == _FAILURES or time.monotonic() > until or not job.keep_alive():
            break
    job.end(errors[-1] if errors else "")


def _consult(pk: int, tools: Tools) -> None:
    """The post and the admin's choice are looked at again just before anything is sent."""
    if (study := backlog(tools).filter(pk=pk).select_related("post__owner").first()) is None:
        return
    page = texts_of([study.post])[pk].page
    ranks = together([each.annotate(page) for each in annotators(tools.services, tools.edition).values()])
    merged = defaultdict[str, float](float)
    for title, rank in ranks.items():
        merged[_own_title(title, tools)] += rank
    answer = list(best_first(merged).items())[:_KEPT]
    with transaction.atomic():
        Services.locked()
        Study.objects.filter(pk=pk, page_digest=digest(page)).update(
            answer=answer, asked=_asked(tools), generation=0
        )


def _own_title(title: str, tools: Tools) -> str:
    """The pack's, if it has the article under another."""
    return (tools.pack is not None and tools.pack.resolve(title)) or one_line(title)[: Removal.MAX_TITLE]
