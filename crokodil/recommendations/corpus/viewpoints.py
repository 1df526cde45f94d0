"""A recommender over exactly the posts that one viewer may see, as they are now.

Everything is cached by all that it depends on, so nothing ever needs invalidating. The caches are
bounded by how many matrix entries they hold. Threads that want the same entry wait for the first.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Condition

from cachetools import LRUCache, cached

from crokodil.accounts.models import User
from crokodil.knowledge.tools import Tools, Versions
from crokodil.library.models import Post, PublicChange
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.corpus.records import Selection, read, select
from recommender.blend import Recommender
from recommender.corpus import Part
from recommender.corpus import Post as Unsaved
from recommender.model import Model
from recommender.table import Table

MAX_CORRECTIONS = 5000
"""After a large public import, older changes wait for the rebuild instead of slowing every request."""
_ENTRIES_CACHED = 4_000_000
_ATTEMPTS = 2


Articles = tuple[tuple[int, str, str], ...]
"""The resource, title and summary of each."""


@dataclass(frozen=True)
class _Unposted:
    articles: Articles
    tools: Tools = field(compare=False)

    def parts(self) -> list[Part]:
        """Their posts have ids below zero."""
        posts = [
            Unsaved(
                -pk, None, pk, text=f"{title}\n{summary}", about=self.tools.reader.article(title, summary)
            )
            for pk, title, summary in self.articles
        ]
        return [Part.of(posts)] if posts else []


def recommender_for(viewer: User, tools: Tools | None = None, articles: Articles = ()) -> Recommender:
    tools = tools or Tools()
    for _attempt in range(_ATTEMPTS):
        recommender, selected = _as_of_now(viewer, tools.versions, _Unposted(articles, tools))
        if len(recommender.corpus.added.ids) == selected + len(articles):
            break
    return recommender


def _as_of_now(viewer: User, versions: Versions, unposted: _Unposted) -> tuple[Recommender, int]:
    """With how many posts were to be added. It lacks those that changed while they were being read."""
    # Changes are read first. If a rebuild lands in between, we correct what is already right.
    latest = PublicChange.objects.order_by("-pk")[:MAX_CORRECTIONS]
    hidden = Post.objects.public().hidden_from(viewer).values_list("pk", flat=True)
    changed = frozenset([*latest.values_list("post_id", flat=True), *hidden])
    snapshot = snapshots.current()
    public = select(Post.objects.public().unhidden(viewer).filter(pk__in=changed))
    circle = select(Post.objects.in_circle_of(viewer))
    name, is_outdated = (snapshot.file.name, snapshot.versions != str(versions)) if snapshot else ("", False)
    added = (*public, *circle)
    return _corrector(name, is_outdated, versions)(changed, added, unposted), sum(map(len, added))


@cached(LRUCache(1), condition=Condition())
def _corrector(
    snapshot: str, is_outdated: bool, versions: Versions
) -> Callable[[frozenset[int], tuple[Selection, ...], _Unposted], Recommender]:
    """One cache for each snapshot, so that an old one is not kept alive."""
    model = (snapshot and snapshots.load(snapshot)) or Model.fit([])
    model = model.without_vectors() if is_outdated else model

    @cached(LRUCache(_ENTRIES_CACHED, _recommender_size), condition=Condition())
    def corrected(changed: frozenset[int], added: tuple[Selection, ...], unposted: _Unposted) -> Recommender:
        return model.recommender(
            [*(_part(part, versions) for part in added), *unposted.parts()], removed=changed
        )

    return corrected


def _recommender_size(recommender: Recommender) -> int:
    corpus = recommender.corpus
    return (
        1000
        + 2 * len(corpus.nodes)
        + len(corpus.words)
        + int(corpus.added.words.nnz + 6 * corpus.added.tags.nnz)
        + _vectors_size(corpus.added)
    )


def _part_size(part: Part) -> int:
    return (
        1000 + int(part.table.words.nnz) + 8 * (len(part.nodes) + len(part.words)) + _vectors_size(part.table)
    )


def _vectors_size(table: Table) -> int:
    """Such an entry takes a tenth of what one of a matrix does, with what is derived from it."""
    return sum(block.size for block in table.vectors.values()) // 10 + int(
        table.concepts.nnz + table.features.nnz
    )


@cached(LRUCache(2 * _ENTRIES_CACHED, _part_size), condition=Condition())
def _part(selection: Selection, versions: Versions) -> Part:
    return Part.of(list(read(selection, versions)))
