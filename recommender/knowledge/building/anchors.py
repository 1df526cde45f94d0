"""Which phrases mean which concepts: link texts, titles, redirects and disambiguation pages."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from recommender.knowledge.building import signs
from recommender.knowledge.building.catalogue import Catalogue, Concept
from recommender.knowledge.building.dump import Wiki
from recommender.knowledge.building.pulse import Pulse
from recommender.knowledge.columns import Senses, spans, starts_of
from recommender.knowledge.phrases import (
    FUNCTION_WORDS,
    LONGEST,
    UNSPACED,
    Case,
    Phrases,
    case_of,
    prefix_keys,
    tokens,
)
from recommender.knowledge.titles import plain_name

MOST_SENSES = 20
FEWEST_LINKS = 2
MOST_ENTROPY = 3.0
# A name counts as this many links, so that a concept that nothing links to can still be found.
TITLE, OTHER_NAME, OPTION = 2.0, 1.0, 0.25
CASE_SHARE = 0.1
"""A sense is allowed in the least case that this share of its evidence has."""

_OTHER_PLURALS = {"en": (("(?<=[^aeiou])o$", "oes"), ("(?<=ea|.l|oa)f$|(?<=i)fe$", "ves"))}
"""Beside the regular one: volcanoes, leaves."""
_PLURALS = {
    "en": (
        ("(?<=[^aeiou])y$", "ies"),
        ("(?<=[sx])is$", "es"),
        ("(ss|us|x|z|ch|sh)$", r"\1es"),
        ("(?<!s)$", "s"),
    ),
    "es": (("(?<=[aeiou])$", "s"), ("(?<=[lrdn])$", "es")),
    "fr": (("(?<=au)$", "x"), ("al$", "aux"), ("(?<![sxz])$", "s")),
    "pt": (("(?<=[aeiou])$", "s"),),
}
_TELLING = re.compile(rf"[^\W\d]\w|[^\W\d][^\x00-\x7f]|[{UNSPACED}]")


class Anchors:
    def __init__(self, catalogue: Catalogue, wiki: Wiki) -> None:
        self._catalogue, self._language, self._everyday = catalogue, wiki.language, wiki.everyday_words
        self._links = Counter[tuple[str, int]]()
        self._beginnings = array("Q")
        # One entry for each piece of evidence that a phrase means a concept.
        self._keys, self._concepts = array("Q"), array("i")
        self._linked, self._named, self._cases = array("f"), array("f"), array("B")
        self._plurals, self._singulars = array("Q"), array("Q")

    def count(self, links: Iterable[tuple[str, int]]) -> None:
        """The distinct links of one article."""
        self._links.update(links)

    def tables(self, pulse: Pulse) -> tuple[Phrases, Senses, np.ndarray]:
        """The phrases, with their uses still to be counted; their senses; and each row's singular's row."""
        for (anchor, concept), count in pulse.over(self._links.items(), "Collecting link texts"):
            self._add(anchor, concept, linked=count)
        self._links.clear()
        for name, concept, weight in pulse.over(self._names(), "Collecting names"):
            self._add(name, concept, named=weight)
        return pulse.during(self._tabulate, "Sorting phrases")

    def _names(self) -> Iterator[tuple[str, int, float]]:
        concepts = self._catalogue.concepts
        for title, number in self._catalogue.numbers.items():
            yield title, number, TITLE if title == concepts[number].title else OTHER_NAME
            if (name := plain_name(title)) != title:
                yield name, number, OTHER_NAME
        for title, options in self._catalogue.options.items():
            yield from ((plain_name(title), number, OPTION) for number in options)

    def _add(self, phrase: str, concept: int, *, linked: int = 0, named: float = 0) -> None:
        keys, words = prefix_keys(phrase), tokens(phrase)
        if not 0 < len(keys) <= LONGEST or not words:
            return
        case = case_of(words[-1])
        if (
            named
            and len(words) == 1
            and case == Case.CAPITAL
            and not _is_proper(self._catalogue.concepts[concept])
        ):
            case = Case.LOWER  # Every title begins with a capital.
        if phrase.lower().removesuffix("s") in self._everyday:
            case = Case(min(case + 1, Case.UPPER))  # As in a heading. A topic is read as if in capitals.
        if not self._is_telling(phrase, words):
            case = Case.NEVER
        self._beginnings.extend(keys[:-1])
        self._keys.append(keys[-1])
        self._concepts.append(concept)
        self._linked.append(linked)
        self._named.append(named)
        self._cases.append(case)
        if case == Case.LOWER and (named or linked >= FEWEST_LINKS):
            for plural in filter(
                None, (self._plural(phrase, _PLURALS), self._plural(phrase, _OTHER_PLURALS))
            ):
                self._plurals.append(prefix_keys(plural)[-1])
                self._singulars.append(keys[-1])

    def _is_telling(self, phrase: str, words: list[str]) -> bool:
        """Not a number, a letter or stop words only. "US" and "C++" are."""
        if self._language == "en" and not phrase.isupper():
            words = [word for word in words if word.lower() not in FUNCTION_WORDS]
        return any(map(_TELLING.search, words)) or (phrase[0].isalpha() and phrase[-1] in "+#")

    def _plural(self, phrase: str, rules: Mapping[str, Sequence[tuple[str, str]]]) -> str:
        if phrase[-3:].isalpha() and len(phrase) > 2:
            for ending, plural in rules.get(self._language, ()):
                formed, changed = re.subn(ending, plural, phrase, count=1)
                if changed:
                    return "" if formed.lower() in FUNCTION_WORDS else formed
        return ""

    def _tabulate(self) -> tuple[Phrases, Senses, np.ndarray]:
        keys = np.unique(np.concatenate([self._keys, self._beginnings, self._plurals]))
        evidence = [keys.searchsorted(self._keys), np.array(self._concepts)]
        evidence += [np.array(self._linked), np.array(self._named), np.array(self._cases)]
        linking = np.bincount(evidence[0], evidence[2], len(keys)).astype(np.int32)
        senses = _senses(len(keys), *evidence)
        singulars = np.arange(len(keys))
        senses = _with_plurals(
            senses, singulars, keys.searchsorted(self._plurals), keys.searchsorted(self._singulars)
        )
        cases = np.full(len(keys), Case.NEVER, dtype=np.uint8)
        np.minimum.at(cases, np.repeat(np.arange(len(keys)), np.diff(senses.starts)), senses.cases)
        continues = np.zeros(len(keys), dtype=bool)
        continues[keys.searchsorted(self._beginnings)] = True
        return Phrases(keys, continues, cases, linking, np.zeros_like(linking)), senses, singulars


def _is_proper(concept: Concept) -> bool:
    """Also where nothing is known of it, since most titles in Wikipedia are names."""
    is_unknown = not concept.is_article and not concept.categories
    return (
        is_unknown
        or concept.kind in ("Person", "Place")
        or signs.is_proper_name(concept.title, concept.categories)
    )


def _senses(
    size: int,
    rows: np.ndarray,
    concepts: np.ndarray,
    linked: np.ndarray,
    named: np.ndarray,
    cases: np.ndarray,
) -> Senses:
    """Add up the evidence for each phrase and concept. Step 1 of Wikifier decides which are candidates."""
    pairs, which = np.unique(rows.astype(np.int64) << 32 | concepts, return_inverse=True)
    rows, concepts = pairs >> 32, (pairs & 0xFFFFFFFF).astype(np.int32)
    counts, links = np.bincount(which, linked + named), np.bincount(which, linked)
    # Where links far outweigh the names, they alone tell how it is written.
    votes = np.where((links >= 0.8 * counts)[which], linked, linked + named)
    needed, least = CASE_SHARE * np.bincount(which, votes), np.full(len(pairs), Case.NEVER, dtype=np.uint8)
    for case in (Case.UPPER, Case.CAPITAL, Case.LOWER):
        least[np.bincount(which, votes * (cases <= case)) >= needed] = case
    shares = counts / np.bincount(rows, counts)[rows]
    entropy = np.bincount(rows, -shares * np.log2(shares))[rows]
    least[((counts == links) & (links < FEWEST_LINKS)) | (entropy > MOST_ENTROPY)] = Case.NEVER
    order, lengths = np.lexsort((-counts, rows)), np.bincount(rows, minlength=size)
    order = order[np.arange(len(order)) - starts_of(lengths)[rows[order]] < MOST_SENSES]
    starts = starts_of(np.minimum(lengths, MOST_SENSES))
    return Senses(starts, concepts[order], counts[order].astype(np.float32), least[order])


def _with_plurals(senses: Senses, sources: np.ndarray, plurals: np.ndarray, singulars: np.ndarray) -> Senses:
    """A plural with no lower-case sense of its own takes those of its singular, as `sources` then shows."""
    rows = np.repeat(np.arange(len(sources)), np.diff(senses.starts))
    has_own = np.zeros(len(sources), dtype=bool)
    has_own[rows[senses.cases == Case.LOWER]] = True
    takes = ~has_own[plurals] & has_own[singulars]
    sources[plurals[takes]] = singulars[takes]
    [takers] = (sources != np.arange(len(sources))).nonzero()
    at, owners = spans(senses.starts, sources[takers])
    is_common = senses.cases[at] == Case.LOWER
    at = np.concatenate([np.arange(len(rows)), at[is_common]])
    rows = np.concatenate([rows, takers[owners[is_common]]])
    order = np.lexsort((-senses.counts[at], rows))
    at = at[order]
    starts = starts_of(np.bincount(rows, minlength=len(sources)))
    return Senses(starts, senses.concepts[at], senses.counts[at], senses.cases[at])
