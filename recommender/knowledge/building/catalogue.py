"""Which titles are concepts, and what is known of each but for its links and its text."""

from dataclasses import dataclass, field
from sys import intern

import numpy as np
from scipy import sparse

from recommender.knowledge.building import signs
from recommender.knowledge.building.pulse import Pulse
from recommender.knowledge.building.reading import Reading
from recommender.knowledge.building.triples import Facts
from recommender.knowledge.building.wikitext import first_sentences
from recommender.knowledge.columns import starts_of
from recommender.knowledge.phrases import key_of
from recommender.knowledge.titles import plain_name

MOST_REDIRECTS = 5


@dataclass(slots=True)
class Concept:
    title: str
    summary: str = ""
    kind: str = ""
    is_article: bool = False
    categories: list[str] = field(default_factory=list)
    opening: str = ""


@dataclass
class Catalogue:
    concepts: list[Concept]
    """A concept's number is its place here."""
    numbers: dict[str, int]
    """By title or redirect."""
    options: dict[str, list[int]]
    """Of each disambiguation page."""

    def memberships(self) -> sparse.csr_array:
        """Concepts × categories."""
        known: dict[str, int] = {}
        members = [known.setdefault(name, len(known)) for each in self.concepts for name in each.categories]
        starts = starts_of(np.array([len(each.categories) for each in self.concepts]))
        values = np.ones(len(members), dtype=np.float32)
        return sparse.csr_array((values, members, starts), shape=(len(self.concepts), len(known)))


def catalogue_of(reading: Reading, facts: Facts, pulse: Pulse) -> Catalogue:
    """Where the dump and the triples disagree about a title, the dump is right."""
    concepts, options = _articles(reading, pulse)
    redirects = facts.redirects | reading.redirects
    options |= {title: to for title, to in facts.options.items() if title not in reading.titles}
    for title in pulse.over(facts.titles, "Adding the triples' concepts"):
        is_other = title in concepts or title in redirects or title in options
        if not is_other and not signs.is_disambiguation(title, (), frozenset()):
            concepts[title] = Concept(title)
    ordered = pulse.during(lambda: sorted(concepts, key=key_of), "Numbering concepts")
    catalogue = Catalogue([concepts[title] for title in ordered], {t: n for n, t in enumerate(ordered)}, {})
    for alias in pulse.over(redirects, "Following redirects"):
        target = _followed(alias, redirects, reading.titles)
        if target in concepts:
            catalogue.numbers[alias] = catalogue.numbers[target]
    for title, targets in pulse.over(options.items(), "Reading disambiguation pages"):
        numbers = (catalogue.numbers.get(target) for target in targets)
        catalogue.options[title] = list(dict.fromkeys(n for n in numbers if n is not None))
    _add_facts(catalogue, facts, reading, pulse)
    return catalogue


def _articles(reading: Reading, pulse: Pulse) -> tuple[dict[str, Concept], dict[str, list[str]]]:
    concepts, options = {}, {}
    for page in pulse.over(reading.articles(), "Sorting articles", len(reading.titles)):
        if signs.is_disambiguation(page.title, page.templates, reading.disambiguating):
            options[page.title] = _options(page.title, page.links)
        else:
            categories = [intern(name) for name in page.categories if reading.is_shown(name)]
            kind = signs.kind_of(page.templates, page.categories)
            concepts[page.title] = Concept(
                page.title, page.summary, kind, True, categories, opening=page.opening
            )
    return concepts, options


def _options(title: str, links: list[tuple[str, str]]) -> list[str]:
    """The links that bear the page's name, as DBpedia has it. The others only explain those."""
    name = plain_name(title).casefold()

    def initials(target: str) -> str:
        return "".join(word[0] for word in target.split() if word[0].isupper()).casefold()

    return [to for to, anchor in links if name in f"{to} {anchor}".casefold() or name == initials(to)]


def _followed(title: str, redirects: dict[str, str], pages: set[str]) -> str:
    for _ in range(MOST_REDIRECTS):
        if title in pages or title not in redirects:
            break
        title = redirects[title]
    return title


def _add_facts(catalogue: Catalogue, facts: Facts, reading: Reading, pulse: Pulse) -> None:
    for title in pulse.over(sorted({*facts.categories, *facts.summaries}), "Adding the triples' categories"):
        if (number := catalogue.numbers.get(title)) is not None:
            concept = catalogue.concepts[number]
            added = filter(reading.is_shown, facts.categories.get(title, ()))
            concept.categories = list(dict.fromkeys([*concept.categories, *added]))
            concept.summary = concept.summary or first_sentences(facts.summaries.get(title, ""))
            concept.kind = concept.kind or signs.kind_of([], concept.categories)
