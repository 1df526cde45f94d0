"""Topics that several learners search for.

Two queries match if the Jaccard overlap of their terms is at least 0.4. The query whose matches come from
the most different learners seeds a topic, which takes those searches away. Matches are never chained.
"""

import heapq
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import regex
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from recommender.languages import chinese, german
from recommender.sparse import ABSENT, Index, Ints, binary, summed
from recommender.usage.nearest import blocks

OVERLAP, TERM_LENGTH = 0.4, 5
STOP_WORDS = frozenset(
    "a an and are as at be by can do does for in is it of on or not should the to vs with".split()  # noqa: SIM905
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = r"\p{L}\p{N}\p{M}"
_RUNS = regex.compile(rf"([[{_LETTER}]&&[{_UNSPACED}]]+)|([[{_LETTER}]--[{_UNSPACED}]]+)", regex.V1)


def terms(query: str) -> frozenset[str]:
    """The beginning of each word. A script without spaces gives every two adjacent characters instead."""
    runs = _RUNS.findall(unicodedata.normalize("NFKC", query).casefold())
    words = [word for _unspaced, word in runs if word and word not in STOP_WORDS]
    if german.is_german(words):
        words = [german.plain(german.base_form(word)) for word in words if word not in german.FUNCTION_WORDS]
    pairs = (
        piece[at : at + 2]
        for unspaced, _word in runs
        for piece in _telling_pieces(unspaced)
        for at in range(max(1, len(piece) - 1))
    )
    return frozenset([*(word[:TERM_LENGTH] for word in words), *pairs])


def _telling_pieces(run: str) -> list[str]:
    if chinese.HAN.fullmatch(run):
        return [word.text for word in chinese.words(run) if not word.is_function]
    return [run] if run else []


def are_alike(first: str, second: str) -> bool:
    """Tell whether two queries match, as those of one topic do."""
    one, other = terms(first), terms(second)
    return bool(one & other) and len(one & other) / len(one | other) >= OVERLAP


def is_correction(first: str, second: str) -> bool:
    """Tell whether the second query only respells or finishes words of the first, and perhaps adds some."""
    before, after = first.casefold().split(), second.casefold().split()
    gone, new = set(before) - set(after), set(after) - set(before)
    is_respaced = "".join(before) == "".join(after)
    return bool(gone) and (is_respaced or all(any(_mends(old, word) for word in new) for old in gone))


def _mends(old: str, new: str) -> bool:
    """A short word may have one slip and a long one two, counted by optimal string alignment."""
    if old.isdecimal() or len(new) < 3:
        return False
    return new.startswith(old) or OSA.distance(old, new) <= (1 if len(new) < 8 else 2)


def is_rewording(first: str, second: str) -> bool:
    """Tell whether two queries are tries at one search: alike, respelt, or one a part of the other."""
    shorter, longer = sorted([terms(first), terms(second)], key=len)
    is_part = bool(shorter) and shorter <= longer
    return is_part or are_alike(first, second) or is_correction(first, second) or is_correction(second, first)


def shared_searches(
    searches: Sequence[tuple[int, str]], min_learners: int = 3, limit: int | None = None
) -> list[list[int]]:
    """For pairs of a learner and a query, each topic's places among them: the seed, then the rest in order.

    The topic with most learners comes first. Between equal seeds, the one that more learners typed wins.
    """
    sets, learners = Index[frozenset[str]](), Index[int]()
    terms_of = {query: terms(query) or None for query in {query for _, query in searches}}
    asked = sets.add_all([terms_of[query] for _, query in searches])
    by = learners.add_all([learner for learner, _ in searches])
    askers = binary(summed(asked[asked != ABSENT], by[asked != ABSENT], 1, (len(sets), len(learners))))
    topics = []
    for seed, matched in islice(_topics(_Matcher(sets.added), askers, min_learners), limit):
        first = int(np.argmax(asked == seed))
        topics.append(
            [first, *(at for at in np.flatnonzero(np.isin(asked, matched)).tolist() if at != first)]
        )
    return topics


class _Matcher:
    def __init__(self, sets: Sequence[frozenset[str]]) -> None:
        index = Index[str]()
        self._sizes = np.array([len(each) for each in sets], np.int32)
        columns = index.add_all([term for each in sets for term in each])
        rows = np.repeat(np.arange(len(sets)), self._sizes)
        self._terms = summed(rows, columns, 1, (len(sets), len(index))).astype(np.int32)
        self._holders = csr_array(self._terms.T)

    def matches(self, rows: slice) -> tuple[Ints, Ints]:
        """Pairs of one of these sets, counted from the first, and any set."""
        shared = (self._terms[rows] @ self._holders).tocoo()
        unions = self._sizes[rows][shared.row] + self._sizes[shared.col] - shared.data
        kept = shared.data / unions >= OVERLAP
        return shared.row[kept], shared.col[kept]


def _topics(matcher: _Matcher, askers: csr_array, min_learners: int) -> Iterator[tuple[int, Ints]]:
    """A seed's learners only ever get fewer, so it is counted again only when it might be the best."""
    own, heap = np.diff(askers.indptr), []
    for rows in blocks(len(own)):
        seeds, matched = matcher.matches(rows)
        bounds = np.bincount(seeds, own[matched]).astype(int).clip(max=askers.shape[1]).tolist()
        heap += [
            (-n, -int(own[seed]), seed) for seed, n in enumerate(bounds, rows.start) if n >= min_learners
        ]
    heapq.heapify(heap)
    is_left = np.ones(len(own), bool)
    while heap:
        bound, typed, seed = heapq.heappop(heap)
        if not is_left[seed]:
            continue
        matched = matcher.matches(slice(seed, seed + 1))[1]
        matched = matched[is_left[matched]]
        count = len(np.unique(askers[matched].indices))
        if count == -bound:
            yield seed, matched
            is_left[matched] = False
        elif count >= min_learners:
            heapq.heappush(heap, (-count, typed, seed))
