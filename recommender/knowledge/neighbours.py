"""One hop in DBpedia: which articles lie next to one, how firmly, and by which step."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from recommender.knowledge.dbpedia import Article, Surroundings
from recommender.knowledge.features import Feature, relation_words
from recommender.knowledge.titles import Edition, plain_name

MUTUAL_LINK, RELATION, BACKLINK, LINK = 1.0, 0.6, 0.4, 0.3
"""Only one of these counts for a pair. Everything links to a hub, but it seldom links back."""
CATEGORY, OTHER_FEATURE = 2.0, 1.0
NAMESAKE = 3.0
FAR, UNKNOWN = 0.05, 0.3
"""The least closeness, and that of an article without a vector."""

VectorOf = Callable[[str], np.ndarray | None]


class Step(NamedTuple):
    title: str
    via: str = ""
    """Empty at the start. Else how it is tied to the article before: it shares a "category" or another
    "feature" with it, is a "link" of it, has a "backlink" to it, or is close to it in "meaning"."""
    label: str = ""
    """The name of the category or feature, or the words of the relation."""


class Tie(NamedTuple):
    strength: float
    step: Step


def narrowness(feature: Feature, members: int) -> float:
    """The strength of the tie between two of its members."""
    return (CATEGORY if feature.is_category else OTHER_FEATURE) / math.log2(2 + members)


def ties(article: Article, around: Surroundings, features: Iterable[Feature], edition: Edition) -> list[Tie]:
    """One for each neighbour: the sum of all that ties it to the article, with the strongest as its step."""
    found = defaultdict(list)
    for tie in (*_links(article, around, edition), *_shared(article, around, features)):
        found[tie.step.title].append(tie)
    return [Tie(sum(tie.strength for tie in each), max(each).step) for each in found.values()]


def _links(article: Article, around: Surroundings, edition: Edition) -> Iterator[Tie]:
    backlinks = around.backlinks.get(article.title, {})
    found = {title: Tie(BACKLINK, Step(title, "backlink")) for title in backlinks}
    found |= {title: Tie(LINK, Step(title, "link")) for title in around.links.get(article.title, ())}
    found |= {title: Tie(MUTUAL_LINK, Step(title, "link")) for title in around.mutual.get(article.title, ())}
    named = [Step(title, "backlink", words) for title, words in backlinks.items() if words]
    for feature in sorted(article.features):
        if not feature.is_category and (title := edition.title(feature.object)):
            named.append(Step(title, "link", relation_words(feature.predicate)))
    for step in named:
        found[step.title] = Tie(max(RELATION, found[step.title].strength if step.title in found else 0), step)
    yield from found.values()


def _shared(article: Article, around: Surroundings, features: Iterable[Feature]) -> Iterator[Tie]:
    for feature in features:
        if feature in article.features:
            members, label = around.members[feature], feature.label
            strength = narrowness(feature, len(members)) * namesake(feature, article.title)
            via = "category" if feature.is_category else "feature"
            yield from (Tie(strength, Step(title, via, label)) for title in members)


def namesake(feature: Feature, title: str) -> float:
    """A category that is named after an article, such as "Volcanoes", holds what that article is about."""
    name, label = plain_name(title), plain_name(feature.label)
    return NAMESAKE if label in (name, name + "s", name + "es", name.removesuffix("y") + "ies") else 1.0


class Closeness:
    """How near articles are to a seed, as the cosine of their concept vectors."""

    def __init__(self, vector_of: VectorOf) -> None:
        self._unit = cache(lambda title: _unit(vector_of(title)))

    def to(self, seed: str, titles: Sequence[str]) -> list[float]:
        origin = self._unit(seed)
        if origin is None:
            return [UNKNOWN] * len(titles)
        cosines = (UNKNOWN if unit is None else float(unit @ origin) for unit in map(self._unit, titles))
        return [max(cosine, FAR) for cosine in cosines]


def _unit(vector: np.ndarray | None) -> np.ndarray | None:
    if vector is None:
        return None
    vector = np.asarray(vector, dtype=np.float64)
    length = math.sqrt(vector @ vector)
    return vector / length if 0 < length < math.inf else None
