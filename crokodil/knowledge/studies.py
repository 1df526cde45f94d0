"""Reading what workers have found posts to be about."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
from django.db.models import Q, QuerySet

from crokodil.knowledge.models import Removal, Study
from crokodil.knowledge.tools import Versions
from recommender.about import About, Space


class Removed:
    """The concepts that admins have removed from these resources."""

    def __init__(self, resources: Collection[int] = ()) -> None:
        self._titles: dict[int | None, set[str]] = defaultdict(set)
        removals = Removal.objects.filter(Q(resource=None) | Q(resource__id__among=resources))
        for resource, title in removals.values_list("resource", "title"):
            self._titles[resource].add(title)
        self.everywhere = self._titles[None]

    def of(self, resource: int) -> set[str]:
        return self.everywhere | self._titles.get(resource, set())


def _current(posts: Collection[int]) -> QuerySet[Study]:
    return Study.objects.filter(post__id__among=posts, post__unstudied=False)


def abouts(posts: Collection[int], versions: Versions) -> dict[int, About]:
    """By post. Vectors from another model or pack are left out until they have been made again."""
    columns = "pk", "model_version", "pack_version", "concepts", "features", *Study.VECTORS.values()
    found = {}
    for pk, model, pack, concepts, features, *stored in _current(posts).values_list(*columns):
        vectors = {
            space.value: np.frombuffer(vector, np.int8)
            for space, vector in zip(Study.VECTORS, stored, strict=True)
            if vector and (model == versions.model if space is Space.MEANING else pack == versions.pack)
        }
        found[pk] = About(dict(concepts), features, vectors)
    return found


def concepts_by_post(posts: Collection[int]) -> dict[int, dict[str, float]]:
    """A removal holds here at once, before the studies have been redone."""
    rows = list(_current(posts).values_list("pk", "post__resource", "concepts"))
    if not rows:
        return {}
    removed = Removed({resource for _pk, resource, _concepts in rows})
    return {
        pk: {title: rank for title, rank in concepts if title not in removed.of(resource)}
        for pk, resource, concepts in rows
    }


def main_concepts(posts: Collection[int], limit: int) -> list[str]:
    """Of these posts together, best first."""
    weights = Counter[str]()
    for ranks in concepts_by_post(posts).values():
        weights.update({title: rank / max(ranks.values()) for title, rank in ranks.items()})
    return sorted(weights, key=lambda title: (-weights[title], title))[:limit]
