"""The contract of annotators, which find the Wikipedia concepts that a text is about."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import ClassVar

KEPT_SQUARES = 0.8
LEAST_COVERED = 0.2
"""A text is not about what only a smaller share of it has, such as its footer."""

Ranks = Mapping[str, float]
"""From a concept's title to its PageRank."""


class Annotator(ABC):
    chunk_length: ClassVar[int]
    """The most characters that it reads at once."""

    def annotate(self, text: str) -> dict[str, float]:
        """Best first. A PageRank is relative to one chunk, so it is weighted by that chunk's length."""
        parts = list(chunks(text, self.chunk_length))
        length, ranks = sum(map(len, parts)), defaultdict[str, float](float)
        found = [(len(part) / length, some) for part in parts if (some := self.annotate_chunk(part))]
        for share, some in found:
            for title, rank in some.items():
                ranks[title] += rank * share
        return best_first(ranks) if sum(share for share, _some in found) >= LEAST_COVERED else {}

    @abstractmethod
    def annotate_chunk(self, text: str) -> Ranks: ...


def chunks(text: str, length: int) -> Iterator[str]:
    """None is blank or longer than `length`. They end at a line, a sentence or a word where they can."""
    start = 0
    while start < len(text):
        end = start + length
        if end < len(text):
            breaks = (text.rfind(mark, start + length // 2, end) for mark in ("\n", ". ", " "))
            end = next((at + 1 for at in breaks if at >= 0), end)
        if part := text[start:end].strip():
            yield part
        start = end


def best_first(ranks: Ranks) -> dict[str, float]:
    return dict(sorted(((t, r) for t, r in ranks.items() if r > 0), key=lambda pair: (-pair[1], pair[0])))


def pruned(ranks: Ranks, share: float = KEPT_SQUARES) -> dict[str, float]:
    """The best concepts that cover this share of Σp², as Wikifier's `pageRankSqThreshold` has it."""
    kept, missing = {}, share * sum(rank**2 for rank in ranks.values())
    for title, rank in best_first(ranks).items():
        if missing <= 0:
            break
        kept[title], missing = rank, missing - rank**2
    return kept
