"""The ways to relate resources by usage, by name."""

from collections.abc import Callable, Iterator

from recommender.usage import conjoint, embedding, profiles
from recommender.usage.nearest import Similarity, nearest, ranked
from recommender.usage.relations import MIN_LEARNERS, Relations
from recommender.usage.sessions import Log, Sessions

SIMILARITIES: dict[str, Callable[[Sessions], Similarity]] = {
    "profile": profiles.literal,
    "profile-unit": profiles.unit,
    "conjoint": conjoint.weights,
    "ppmi": embedding.ppmi_rows,
    "embedding": embedding.cosines,
}
DEFAULT, NEXT = "default", "next"
METHODS = [DEFAULT, *SIMILARITIES, NEXT]

Ranking = list[tuple[int, float]]


def rankings(log: Log, method: str, limit: int) -> Iterator[tuple[int, Ranking]]:
    """For each resource that enough learners opened, the best others."""
    if method in SIMILARITIES:
        sessions = Sessions.of(log.supported(MIN_LEARNERS))
        neighbours = nearest(SIMILARITIES[method](sessions), sessions.size, limit)
        for place, resource in enumerate(sessions.resources.tolist()):
            others, scores = ranked(neighbours, place)
            yield resource, list(zip(sessions.resources[others].tolist(), scores.tolist(), strict=True))
        return
    relations = Relations.fit(log)
    for resource in relations.resources.tolist():
        if method == NEXT:
            yield resource, [(each.resource, each.score) for each in relations.opened_next(resource, limit)]
        else:
            yield resource, relations.used_with(resource)[:limit]
