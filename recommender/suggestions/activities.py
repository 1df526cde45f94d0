"""The activities in which a page that is being saved may belong.

    score = words + pages

`words` is the TF-IDF cosine between the page's text and the activity's name and description, in which the
name counts thrice. `pages` is c₁ + c₂/2 + c₃/4, of the cosines of the three most similar pages that are
filed in it; the page itself has 1. Those cosines ignore words that no post has, so they are multiplied by
the share of the text that is known. The larger part gives the reason.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from recommender.suggestions.saving import Saving
from recommender.view import View
from recommender.words import is_telling, split_words, stem, without_parts

LEAST_SCORE = 0.25
RUNNER_UP = 0.6
"""The share of the best score that a second activity needs."""
_NAME_WEIGHT, _PAGES, _WORDS_NAMED = 3, 3, 2


class Candidate(NamedTuple):
    id: int
    name: str
    description: str = ""
    resources: Collection[int] = ()


class Fit(NamedTuple):
    activity: int
    score: float
    words: tuple[str, ...]
    """Those of its name and description that the page has too, if they are the reason."""
    resource: int | None
    """Otherwise the most similar page in it."""


def fitting_activities(
    saving: Saving, nearest: Mapping[int, float], candidates: Iterable[Candidate], limit: int = 2
) -> list[Fit]:
    view = saving.recommender.view
    page = _unit_vector(view, Counter(_words(saving.text).keys()))
    known = 1 if saving.node is not None else sum(page[root] ** 2 for root in page if _idf(view, root))
    cosines = {resource: known * cosine for resource, cosine in nearest.items()}
    if saving.resource is not None:
        cosines[saving.resource] = 1
    fits = (_fit(view, page, cosines, candidate) for candidate in candidates)
    best = sorted((fit for fit in fits if fit.score >= LEAST_SCORE), key=lambda f: (-f.score, f.activity))
    return [fit for fit in best[:limit] if fit.score >= RUNNER_UP * best[0].score]


def _fit(view: View, page: Mapping[str, float], cosines: Mapping[int, float], candidate: Candidate) -> Fit:
    shared = _shared_words(view, page, candidate)
    filed = sorted((-round(cosines[id], 8), id) for id in set(candidate.resources) if id in cosines)[:_PAGES]
    words, pages = sum(shared.values()), sum(-cosine / 2**place for place, (cosine, _) in enumerate(filed))
    score = round(words + pages, 8)
    if pages > words:
        return Fit(candidate.id, score, (), filed[0][1])
    named = without_parts(sorted(shared, key=lambda word: (-round(shared[word], 8), word)))[:_WORDS_NAMED]
    return Fit(candidate.id, score, tuple(named), None)


def _shared_words(view: View, page: Mapping[str, float], candidate: Candidate) -> dict[str, float]:
    """Each with its part of the cosine."""
    name, description = _words(candidate.name), _words(candidate.description)
    words = description | name
    if page.keys().isdisjoint(words):
        return {}
    vector = _unit_vector(view, {root: _NAME_WEIGHT if root in name else 1 for root in words})
    return {word: vector[root] * page[root] for root, word in words.items() if root in page}


def _words(text: str) -> dict[str, str]:
    """By their stems."""
    return {stem(word): word for word in split_words(text) if is_telling(word)}


def _idf(view: View, root: str) -> float:
    column = view.corpus.stems.find(root)
    return 0 if column is None else float(view.stems.idf[column])


def _unit_vector(view: View, weights: Mapping[str, int]) -> dict[str, float]:
    """A stem that no post has counts as the rarest, so a new activity is found by its name alone."""
    rarest = math.log1p(max(1, view.stems.resources))
    vector = {root: weight * (_idf(view, root) or rarest) for root, weight in weights.items()}
    length = math.hypot(*vector.values())
    return {root: value / length for root, value in vector.items()}
