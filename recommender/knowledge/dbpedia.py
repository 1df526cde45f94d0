"""DBpedia by article title, from the knowledge pack's store or from an endpoint.

Every method takes a batch and keeps its order. Whatever `select` raises is passed on.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from textwrap import shorten

from recommender.knowledge.features import (
    DBO,
    DISAMBIGUATES,
    LINK,
    REDIRECTS,
    SUBJECT,
    TYPE,
    Feature,
    is_bookkeeping,
    is_feature,
    relation_words,
)
from recommender.knowledge.kinds import kind_of
from recommender.knowledge.lookups import Cache, Lookups, Pairs, Row, Select, embedded
from recommender.knowledge.queries import SUMMARIES, Ask, Lookup
from recommender.knowledge.titles import Edition, normal_title

__all__ = ["Article", "Cache", "DBpedia", "Row", "Select", "Surroundings", "embedded"]

MAX_REDIRECTS = 3
SUMMARY_LENGTH = 500


@dataclass(frozen=True)
class Article:
    title: str
    features: frozenset[Feature]
    summary: str
    kind: str | None


@dataclass(frozen=True)
class Surroundings:
    """Titles in sorted order. A crowd of backlinks or members (see `queries.CROWD`) is given as none."""

    links: dict[str, list[str]]
    mutual: dict[str, list[str]]
    """The links that are returned. A hub has these too."""
    backlinks: dict[str, dict[str, str]]
    """With the words of the relation, or "" for a plain link."""
    members: dict[Feature, list[str]]


class DBpedia:
    def __init__(self, select: Select, edition: Edition, cache: Cache | None = None) -> None:
        self.edition = edition
        self._lookups = Lookups(select, edition.language, cache)

    def articles(self, titles: Iterable[str]) -> dict[str, Article]:
        """Where each title leads. Unknown titles, disambiguation pages and endless redirects are left out."""
        leads = {title: normal_title(title) for title in titles}
        pages: dict[str, Pairs] = {}
        targets: dict[str, str] = {}
        for hop in range(MAX_REDIRECTS + 1):
            if hop:
                leads = {title: targets.get(lead, lead) for title, lead in leads.items()}
            asked = {lead: self._lookup(Ask.ABOUT, lead) for lead in leads.values() if lead not in pages}
            answers = self._lookups.answer(asked.values())
            for lead, lookup in asked.items():
                pages[lead] = answers[lookup]
                if target := dict(pages[lead]).get(REDIRECTS):
                    targets[lead] = self.edition.title(target) or ""
        return {
            title: _article(lead, pages[lead])
            for title, lead in leads.items()
            if lead not in targets and pages[lead] and not _disambiguates(lead, pages[lead])
        }

    def features(self, titles: Iterable[str]) -> dict[str, frozenset[Feature]]:
        """For every title; an unknown one has none."""
        nothing = dict.fromkeys(titles, frozenset[Feature]())
        return nothing | {title: article.features for title, article in self.articles(nothing).items()}

    def kinds(self, titles: Iterable[str]) -> dict[str, str]:
        """Says "person", "location" or "event" of those for which types and categories agree."""
        return {title: article.kind for title, article in self.articles(titles).items() if article.kind}

    def around(
        self,
        *,
        links: Collection[str] = (),
        mutual: Collection[str] = (),
        backlinks: Collection[str] = (),
        members: Collection[Feature] = (),
    ) -> Surroundings:
        """One hop from these resolved titles and these features, all asked together."""
        leaving = {title: self._lookup(Ask.LINKS, title) for title in links}
        returned = {title: self._lookup(Ask.MUTUAL, title) for title in mutual}
        arriving = {title: self._lookup(Ask.BACKLINKS, title) for title in backlinks}
        sharing = {feature: Lookup(Ask.MEMBERS, feature.object, feature.predicate) for feature in members}
        answers = self._lookups.answer(
            [*leaving.values(), *returned.values(), *arriving.values(), *sharing.values()]
        )
        return Surroundings(
            {title: self._titles(answers[lookup]) for title, lookup in leaving.items()},
            {title: self._titles(answers[lookup]) for title, lookup in returned.items()},
            {title: self._relations(answers[lookup]) for title, lookup in arriving.items()},
            {feature: self._titles(answers[lookup]) for feature, lookup in sharing.items()},
        )

    def _lookup(self, ask: Ask, title: str) -> Lookup:
        return Lookup(ask, self.edition.iri(title) if title else "")

    def _titles(self, pairs: Pairs) -> list[str]:
        return sorted({title for _, iri in pairs if (title := self.edition.title(iri))})

    def _relations(self, pairs: Pairs) -> dict[str, str]:
        words: dict[str, str] = {}
        for predicate, iri in pairs:
            if (predicate == LINK or not is_bookkeeping(predicate)) and (title := self.edition.title(iri)):
                words[title] = words.get(title) or relation_words(predicate)
        return dict(sorted(words.items()))


def _disambiguates(title: str, pairs: Pairs) -> bool:
    return title.endswith("(disambiguation)") or any(predicate == DISAMBIGUATES for predicate, _ in pairs)


def _article(title: str, pairs: Pairs) -> Article:
    objects = defaultdict(list)
    for predicate, value in pairs:
        objects[predicate].append(value)
    summary = next((text for predicate in SUMMARIES for text in objects[predicate] if text.strip()), "")
    if len(summary) > SUMMARY_LENGTH:
        summary = shorten(summary, SUMMARY_LENGTH, placeholder="…")
    types = [iri.removeprefix(DBO) for iri in objects[TYPE]]
    return Article(
        title,
        frozenset(filter(is_feature, map(Feature._make, pairs))),
        summary,
        kind_of(types, [Feature(SUBJECT, iri).label for iri in objects[SUBJECT]]) if types else None,
    )
