"""Working out what posts are about: new and changed ones first, then those of an earlier generation."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from copy import copy

from django.db import transaction
from django.db.models import QuerySet

from crokodil.core import bulk
from crokodil.knowledge.models import Services, Study, StudyRun
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.texts import Texts, digest, texts_of
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Audience, Post, PublicChange
from crokodil.library.models.posts import new_revision
from recommender.about import Space
from recommender.knowledge.annotation import Ranks, best_first

_BATCH = 200
_SECONDS_PER_BATCH, _SECONDS_PER_RUN = 1, 10
_RESULTS = ["concepts", "features", *Study.VECTORS.values()]
_STORED = [*_RESULTS, *"generation digest model_version pack_version found answer page_digest asked".split()]  # noqa: SIM905


def backlog(services: Services) -> list[QuerySet]:
    """The ids of the posts that wait, in the order in which they are taken."""
    return [
        Post.objects.live().filter(unstudied=True).order_by("-pk").values_list("pk", flat=True),
        Study.objects.filter(generation__lt=services.generation)
        .order_by("generation")
        .values_list("pk", flat=True),
    ]


def run(job: StudyRun) -> None:
    """After an attempt that failed, one post is taken alone. If that fails too, it is passed over."""
    tools, until = Tools(), time.monotonic() + _SECONDS_PER_RUN
    if tools.versions.model and tools.reader.model is None:
        return job.end("The text model’s files are missing or have changed.")
    while ids := next(filter(None, (list(waiting[:_BATCH]) for waiting in backlog(tools.services))), None):
        if job.attempts > 1:
            study(ids[:1], tools, blank=job.attempts > 3)
            break
        if not study(ids, tools) or not job.keep_alive() or time.monotonic() > until:
            break
    return job.end()


def study(ids: Collection[int], tools: Tools, *, blank: bool = False) -> bool:
    """As many of these posts as fit in a second. False if the tools are no longer the ones in use."""
    posts = list(Post.objects.filter(id__among=ids).select_related("owner").order_by("-pk"))
    earlier = Study.objects.filter(post__id__among=ids).in_bulk()
    removed, until, made = (
        Removed({post.resource_id for post in posts}),
        time.monotonic() + _SECONDS_PER_BATCH,
        [],
    )
    for post, texts in _with_texts(posts):
        before = earlier.get(post.pk) or Study(pk=post.pk)
        after = _studied(before, Texts("", "", "") if blank else texts, tools, removed.of(post.resource_id))
        made.append((post, before, after))
        if time.monotonic() > until:
            break
    return _store(made, tools)


def _with_texts(posts: Sequence[Post]) -> Iterator[tuple[Post, Texts]]:
    for start in range(0, len(posts), 25):  # Texts may be long.
        texts = texts_of(posts[start : start + 25])
        yield from ((post, texts[post.pk]) for post in posts[start : start + 25])


def _studied(before: Study, texts: Texts, tools: Tools, removed: Collection[str]) -> Study:
    """Only what the text, the model or the pack has outdated is made again."""
    after, reader = copy(before), tools.reader
    after.generation, after.digest = tools.services.generation, digest(texts.title, texts.rest)
    after.model_version, after.pack_version = tools.versions.model, tools.versions.pack
    after.page_digest = digest(texts.page)
    if after.page_digest != before.page_digest:
        after.answer, after.asked = [], ""
    if (after.digest, after.pack_version) != (before.digest, before.pack_version):
        after.found = _pairs(reader.concepts(texts.title, texts.rest))
    meaning = before.vector(Space.MEANING)
    if (after.digest, after.model_version) != (before.digest, before.model_version):
        meaning = reader.meaning(texts.title, texts.rest)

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
def _store(made: Sequence[tuple[Post, Study, Study]], tools: Tools) -> bool:
    """A post that was changed or answered about meanwhile stays in the backlog."""
    if Services.locked().generation != tools.services.generation:
        return False
    ids = [post.pk for post, _before, _after in made]
    rows = Post.objects.filter(id__among=ids).select_for_update(no_key=True, skip_locked=True)
    revisions = dict(rows.values_list("pk", "revision"))
    asked = dict(Study.objects.filter(post__id__among=ids).values_list("pk", "asked"))
    made = [
        row
        for row in made
        if (revisions.get(pk := row[0].pk), asked.get(pk, "")) == (row[0].revision, row[1].asked)
    ]
    Study.objects.bulk_create(
        [after for _post, _before, after in made],
        update_conflicts=True,
        unique_fields=["post"],
        update_fields=_STORED,
    )
    changed = [post for post, before, after in made if post.unstudied or _results(before) != _results(after)]
    Post.objects.filter(id__among=[post.pk for post in changed]).update(
        unstudied=False, revision=new_revision()
    )
    public = (post for post in changed if post.audience == Audience.EVERYONE)
    bulk.insert(PublicChange, ["post_id"], ([post.pk] for post in public))
    return bool(made)


def _results(study: Study) -> tuple[object, ...]:
    vectors = (bytes(getattr(study, name)) for name in Study.VECTORS.values())
    return study.model_version, study.pack_version, study.concepts, study.features, *vectors
