"""Stored posts as the recommender reads them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise

from django.db.models import QuerySet
from django.db.models.functions import Length

from crokodil.accounts.models import User
from crokodil.knowledge.studies import abouts
from crokodil.knowledge.texts import around_the_text
from crokodil.knowledge.tools import Versions
from crokodil.library import links
from crokodil.library.models import Post, PostText, Tagging, TagType
from crokodil.library.tags import TypedTag
from recommender import corpus
from recommender.about import NOTHING, About

Selection = tuple[tuple[int, int], ...]
"""Posts as they were at one moment: the id and the revision of each."""

_BATCH = 5000
_POSTS_PER_PART, _TEXTS_PER_PART = 509, 127  # On average.
_NEWEST_PER_PART = 61  # The last part is read again after each save.
_FIELDS = "pk", "revision", "owner", "resource", "url", "title", "note", "description", "saved_at"
_TYPE_WEIGHTS: dict[str, float] = {
    TagType.PERSON: 2,
    TagType.LOCATION: 2,
    TagType.EVENT: 2,
    TagType.GENRE: 0.25,
}


def select(posts: QuerySet[Post], *, scale: int = 1) -> list[Selection]:
    """Split so that a change leaves most parts as they were, and classmates have most of them in common.

    Posts with long texts are kept apart, and so are private ones.
    """
    rows = posts.order_by("pk").values_list("pk", "revision", Length("excerpt"), "audience")
    kinds: dict[tuple[int, bool], list[tuple[int, int]]] = defaultdict(list)
    for pk, revision, text, audience in rows:
        kinds[_TEXTS_PER_PART if text else _POSTS_PER_PART, audience == "private"].append((pk, revision))
    selections = []
    for (size, _is_private), some in sorted(kinds.items()):
        *older, newest = _split(some, size * scale)
        selections += [*older, *_split(newest, _NEWEST_PER_PART * scale)]
    return list(filter(None, selections))


def _split(posts: Sequence[tuple[int, int]], size: int) -> list[Selection]:
    """Where a part ends depends on ids, not on counting, so one post more or less moves no other."""
    ends = [0, *(at for at, (pk, _revision) in enumerate(posts, 1) if pk % size == 0), len(posts)]
    return [tuple(posts[start:end]) for start, end in pairwise(ends)]


def as_post(
    ids: tuple[int, int | None, int],
    url: str,
    texts: Sequence[str],
    tags: Mapping[int, TypedTag],
    saved_at: datetime,
    gist: Mapping[str, int] | None = None,
    about: About = NOTHING,
) -> corpus.Post:
    """`ids` are the post's, its owner's and its resource's. The laboratory makes its posts here too."""
    words = "\n".join([*texts, *around_the_text(url, tags.values())])
    weights = {pk: _TYPE_WEIGHTS[tag.type] for pk, tag in tags.items() if tag.type in _TYPE_WEIGHTS}
    site = "" if links.is_placeholder(url) else links.site_of(url)
    return corpus.Post(*ids, list(tags), words, gist or {}, saved_at.toordinal(), weights, site, about)


def read(selection: Selection, versions: Versions) -> Iterator[corpus.Post]:
    """A post that has changed since it was selected is left out: it may no longer be visible."""
    catalogue = User.objects.catalogue_id()
    for start in range(0, len(selection), _BATCH):
        revisions = dict(selection[start : start + _BATCH])
        tags: dict[int, dict[int, TypedTag]] = defaultdict(dict)
        taggings = Tagging.objects.filter(post__id__among=revisions)
        for post, tag, type, label in taggings.values_list("post", "tag", "tag__type", "label"):
            tags[post][tag] = TypedTag.of(label, type)
        texts = PostText.objects.filter(post__id__among=revisions)
        given = dict(texts.filter(origin=PostText.Origin.GIVEN).values_list("post", "text"))
        gists: dict[int, Counter[str]] = defaultdict(Counter)
        for post, gist in texts.exclude(origin=PostText.Origin.GIVEN).values_list("post", "gist"):
            gists[post].update(gist)
        about = abouts(revisions, versions)
        rows = Post.objects.filter(id__among=revisions).values_list(*_FIELDS)
        for pk, revision, owner, resource, url, title, note, description, saved_at in rows:
            if revision == revisions[pk]:
                ids = pk, None if owner == catalogue else owner, resource
                said = [title, note, given.get(pk, description)]
                yield as_post(ids, url, said, tags[pk], saved_at, gists.get(pk), about.get(pk, NOTHING))
