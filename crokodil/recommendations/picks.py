"""A recommended resource and the grounds for it, as ids that can be stored."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from crokodil.recommendations.articles import Article
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.recipe import current_recipe
from recommender.knowledge.exploration import Step
from recommender.methods import Recipe
from recommender.query import Query
from recommender.scoring import Evidence, Link


class Role(StrEnum):
    """Why the resource that a reason points to was in the query."""

    SAVED = "saved"
    RATED = "rated"
    FILED = "filed"
    START = "start"
    THIS = "this"
    MATCH = "match"
    OPENED = "opened"
    PATH = "path"


@dataclass(frozen=True)
class Ground(Evidence):
    """Evidence, with what the site knew about it when the list was made."""

    role: str = ""
    stars: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Ground":
        tuples: dict[str, Any] = {name: tuple(stored[name]) for name in ("posts", "words", "causes")}
        tuples["concepts"] = tuple(stored.get("concepts", ()))
        tuples["path"] = tuple(Step(*step) for step in stored.get("path", ()))
        return cls(**stored | tuples)


@dataclass(frozen=True)
class Pick:
    resource: int
    score: float
    grounds: tuple[Ground, ...]
    shares: Mapping[str, float] = field(default_factory=dict)
    """Each method's part of the score, largest first."""
    article: Article | None = None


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

    query = replace(query, viewer=learner.user.pk, usage=learner.usage)
    method, exclude = method or current_recipe(), {*exclude, *learner.dismissed, *learner.articles}
    found = learner.recommender.recommend(
        query, exclude=exclude, limit=limit, method=method, surprise=surprise
    )
    return [
        Pick(
            item.resource,
            item.score,
            tuple(ground_for(learner, query, each, seed_role) for each in item.evidence),
            item.shares,
        )
        for item in found
    ]


def ground_for(learner: Learner, query: Query, evidence: Evidence, seed_role: Role) -> Ground:
    evidence = replace(evidence, posts=tuple(pk for pk in evidence.posts if pk > 0))  # An article is no post.
    if evidence.anchor is None:
        return Ground(**vars(evidence))
    if evidence.link in (Link.USED_WITH, Link.OPENED_NEXT) and evidence.anchor in query.sitting:
        return Ground(**vars(evidence), role=Role.OPENED)
    if evidence.anchor not in query.seeds:
        return Ground(**vars(evidence), role=Role.MATCH if query.learner is None else Role.SAVED)
    if seed_role is not Role.THIS and (stars := learner.stars.get(evidence.anchor)):
        return Ground(**vars(evidence), role=Role.RATED, stars=stars)
    return Ground(**vars(evidence), role=seed_role)
