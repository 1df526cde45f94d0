"""A recommended resource and the grounds for it, as ids that can be stored."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

from crokodil.recommendations.interests import Learner
from crokodil.recommendations.recipe import current_recipe
from crokodil.recommendations.viewpoints import recommender_for
from recommender.methods import Recipe
from recommender.query import Query
from recommender.scoring import Evidence


class Role(StrEnum):
    """Why the resource that a reason points to was in the query."""

    SAVED = "saved"
    RATED = "rated"
    FILED = "filed"
    START = "start"
    THIS = "this"
    MATCH = "match"


@dataclass(frozen=True)
class Ground(Evidence):
    """Evidence, with what the site knew about it when the list was made."""

    role: str = ""
    stars: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Ground":
        tuples: dict[str, Any] = {name: tuple(stored[name]) for name in ("posts", "words", "causes")}
        return cls(**stored | tuples)


@dataclass(frozen=True)
class Pick:
    resource: int
    score: float
    grounds: tuple[Ground, ...]
    shares: Mapping[str, float] = field(default_factory=dict)
    """Each method's part of the score, largest first."""


def rank(
    learner: Learner,
    query: Query,
    *,
    seed_role: Role,
    exclude: Collection[int],
    limit: int,
    method: str | Recipe | None = None,
    surprise: float = 0,
) -> list[Pick]:
    """Run a query over what the learner may see. `seed_role` describes the seeds that they did not rate.

    Without a `method`, the site's recipe is used.
    """

    def ground(evidence: Evidence) -> Ground:
        if evidence.anchor is None:
            return Ground(**asdict(evidence))
        if evidence.anchor not in query.seeds:
            return Ground(**asdict(evidence), role=Role.MATCH if query.learner is None else Role.SAVED)
        if seed_role is not Role.THIS and (stars := learner.stars.get(evidence.anchor)):
            return Ground(**asdict(evidence), role=Role.RATED, stars=stars)
        return Ground(**asdict(evidence), role=seed_role)

    query = replace(query, viewer=learner.user.pk)
    method, exclude = method or current_recipe(), {*exclude, *learner.dismissed}
    found = recommender_for(learner.user).recommend(
        query, exclude=exclude, limit=limit, method=method, surprise=surprise
    )
    return [Pick(item.resource, item.score, tuple(map(ground, item.evidence)), item.shares) for item in found]
