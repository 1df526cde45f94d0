"""Working out what posts are about: new and changed ones first, then those of an earlier generation."""

import logging
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from crokodil.knowledge.models import Services, Study, StudyRun
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.texts import Texts, digest, texts_of
from crokodil.knowledge.tools import Tools
from crokodil.library.announcements import announce
from crokodil.library.models import Audience, Post
from crokodil.library.models.posts import new_revision
from recommender.about import Space
from recommender.knowledge import wikifier
from recommender.knowledge.annotation import Ranks, best_first

logger = logging.getLogger(__name__)

_BATCH, _TEXTS_AT_ONCE = 200, 25
_SECONDS_PER_BATCH, _SECONDS_PER_RUN = 1, 10
_CRASHES = 3
_FIELDS = [field.name for field in Study._meta.concrete_fields if not field.primary_key]
_BLANK = Texts("", "", "")


class _Redone(NamedTuple):
    post: Post
    before: Study
    after: Study


def backlog(services: Services) -> list[QuerySet]:
    """The ids of the posts that wait, in the order in which they are taken."""
    outdated = Study.objects.filter(generation__lt=services.generation).order_by("generation")
    unstudied = Post.objects.live().filter(unstudied=True).order_by("-pk")
    return [unstudied.values_list("pk", flat=True), outdated.values_list("pk", flat=True)]


def run(job: StudyRun) -> None:
    """After a worker has died, posts are taken singly. One that goes on killing it is passed over."""
    tools, until = Tools(), time.monotonic() + _SECONDS_PER_RUN
    size, is_suspect = _BATCH if job.attempts == 1 else 1, job.attempts > _CRASHES
    while ids := _next(job, tools.services, size):
        if not study(ids, tools, pass_over=is_suspect) or not job.keep_alive() or time.monotonic() > until:
            break
        is_suspect = False
    job.end(tools.lack or job.error)


def _next(job: StudyRun, services: Services, size: int) -> list[int]:
    unstudied, outdated = map(job.share_of, backlog(services))
    return list(unstudied[:size]) or list(outdated[:size])


def study(ids: Collection[int], tools: Tools, *, pass_over: bool = False) -> bool:
    """As many of these posts as fit in a second. False if none could be stored."""
    posts = list(Post.objects.filter(id__among=ids).select_related("owner").order_by("-pk"))
    earlier = Study.objects.filter(post__id__among=ids).in_bulk()
    removed = Removed({post.resource_id for post in posts})
    until, made = time.monotonic() + _SECONDS_PER_BATCH, []
    for post, texts in _with_texts(posts):
        before, without = earlier.get(post.pk) or Study(pk=post.pk), removed.of(post.resource_id)
        try:
            after = _studied(before, _BLANK if pass_over else texts, tools, without)
        except Exception:  # No text may hold up the others.
            logger.exception("Post %d could not be studied.", post.pk)
            after = _studied(before, _BLANK, tools, without)
        made.append(_Redone(post, before, after))
        if time.monotonic() > until:
            break
    return _store(made, tools, removed)


def _with_texts(posts: Sequence[Post]) -> Iterator[tuple[Post, Texts]]:
    for start in range(0, len(posts), _TEXTS_AT_ONCE):
        texts = texts_of(some := posts[start : start + _TEXTS_AT_ONCE])
        yield from ((post, texts[post.pk]) for post in some)


def _studied(before: Study, texts: Texts, tools: Tools, removed: Collection[str]) -> Study:
    """Only what is outdated is made again. What a missing tool would have made gets no version."""
    after, reader, versions = copy(before), tools.reader, tools.versions
    after.generation, after.digest = tools.services.generation, digest(texts.title, texts.rest)
    is_new_text, after.page_digest = after.digest != before.digest, digest(texts.page)
    if after.page_digest != before.page_digest:
        after.answer, after.asked = [], ""

    after.pack_version = "" if reader.pack is None else versions.pack
    after.annotator_version = wikifier.VERSION
    is_outdated = (after.pack_version, after.annotator_version) != (
        before.pack_version,
        before.annotator_version,
    )
    if is_new_text or (after.pack_version and is_outdated):
        after.found = _pairs(reader.concepts(texts.title, texts.rest))
    meaning = before.vector(Space.MEANING)
    if is_new_text or before.model_version != versions.model:
        meaning = reader.meaning(texts.title, texts.rest)
        after.model_version = "" if reader.model is None else versions.model

    about = reader.about(together([dict(after.found), dict(after.answer)]), meaning, without=removed)
    after.concepts, after.features = _pairs(about.concepts), list(about.features)
    for space, name in Study.VECTORS.items():
        setattr(after, name, about.vectors[space].tobytes() if space in about.vectors else b"")
    return after


def together(answers: Sequence[Ranks]) -> Ranks:
    """Each annotator has a scale of its own, and the same say."""
    ranks = Counter[str]()
    for answer in answers:
        total = sum(answer.values())
        ranks.update({title: rank / total for title, rank in answer.items()})
    return best_first(ranks)


def _pairs(ranks: Ranks) -> list[list]:
    return [[title, float(f"{rank:.4g}")] for title, rank in ranks.items()]


@transaction.atomic
def _store(made: Sequence[_Redone], tools: Tools, removed: Removed) -> bool:
    """A post stays in the backlog if anything that its study was made from has changed meanwhile."""
    if Services.locked().generation != tools.services.generation:
        return False
    ids, removed_now = [each.post.pk for each in made], Removed({each.post.resource_id for each in made})
    rows = Post.objects.filter(id__among=ids).select_for_update(no_key=True, skip_locked=True)
    revisions = dict(rows.values_list("pk", "revision"))
    asked = dict(Study.objects.filter(post__id__among=ids).values_list("pk", "asked"))
    made = [
        _Redone(post, before, after)
        for post, before, after in made
        if revisions.get(post.pk) == post.revision
        and asked.get(post.pk, "") == before.asked
        and removed_now.of(post.resource_id) == removed.of(post.resource_id)
    ]
    studies = [each.after for each in made]
    Study.objects.bulk_create(studies, update_conflicts=True, unique_fields=["post"], update_fields=_FIELDS)
    _finish([post for post, before, after in made if post.unstudied or _results(before) != _results(after)])
    return bool(made)


def _finish(posts: Sequence[Post]) -> None:
    """Take them off the backlog, and have the recommender read them again."""
    changed = Post.objects.filter(id__among=[post.pk for post in posts])
    changed.update(unstudied=False, revision=new_revision())
    announce(public=(post.pk for post in posts if post.audience == Audience.EVERYONE))


def _results(study: Study) -> tuple[object, ...]:
    vectors = (bytes(getattr(study, name)) for name in Study.VECTORS.values())
    return study.model_version, study.pack_version, study.concepts, study.features, *vectors
