"""How related the articles are that exploring a knowledge pack finds, and how long that takes.

    python -m benchmarks.related_articles SHELF

The seeds are the key terms of the OpenStax books that the pack knows. Two articles count as related if the
sets of sections that name them have a cosine of 0.2 or more. The pack is built without these books. An
article that no section names is a miss however good it is, so the figures only serve to compare.
"""

import gzip
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from benchmarks.live_site import DATA
from recommender.knowledge.dbpedia import DBpedia, embedded
from recommender.knowledge.exploration import MAX_SEEDS, diversified, explore
from recommender.knowledge.neighbours import VectorOf
from recommender.knowledge.pack import Pack
from recommender.knowledge.shelf import Shelf
from recommender.knowledge.titles import plain_name

RELATED_FROM = 0.2


class Books:
    def __init__(self) -> None:
        with gzip.open(DATA / "openstax" / "sections.jsonl.gz") as lines:
            sections = [json.loads(line) for line in lines]
        self.terms = sorted({term for section in sections for term in section["key_terms"]})
        self._texts = [_words(section["text"]) for section in sections]
        self.naming = cache(self._naming)

    def _naming(self, title: str) -> set[int]:
        name = _words(plain_name(title))
        return {number for number, text in enumerate(self._texts) if name in text}

    def related(self, one: str, other: str) -> bool:
        a, b = self.naming(one), self.naming(other)
        return bool(a & b) and len(a & b) / math.sqrt(len(a) * len(b)) >= RELATED_FROM

    def seeds(self, pack: Pack) -> list[str]:
        titles = {title for term in self.terms if (title := pack.resolve(term))}
        return sorted(title for title in titles if 5 <= len(self.naming(title)) <= 150)


def _words(text: str) -> str:
    return " " + " ".join(word.removesuffix("s") for word in re.findall(r"\w+", text.lower())) + " "


def two_rounds(graph: DBpedia, books: Books, seed: str, vector_of: VectorOf) -> tuple[int, int]:
    """The hits among ten articles, and among ten more once the first three hits were liked."""

    def ten(seeds: Sequence[str], shown: Sequence[str]) -> list[str]:
        found = explore(graph, dict.fromkeys(seeds, 1), vector_of=vector_of, exclude=shown)
        return [each.title for each in diversified(found, lambda f: f.score, lambda f: f.features, 10)]

    first = ten([seed], [])
    hits = [title for title in first if books.related(seed, title)]
    return len(hits), sum(books.related(seed, title) for title in ten([seed, *hits[:3]], first))


def milliseconds(graph: DBpedia, pack: Pack, seeds: Sequence[str]) -> float:
    start = time.process_time()
    explore(graph, dict.fromkeys(seeds, 1), vector_of=pack.vector)
    return 1000 * (time.process_time() - start)


def main(shelf: Path) -> None:
    if (pack := Shelf(shelf).current()) is None:
        sys.exit(f"There is no knowledge pack in {shelf}.")
    graph, books = DBpedia(embedded(pack.store), pack.edition), Books()
    seeds = books.seeds(pack)
    methods: dict[str, VectorOf] = {"without vectors": lambda title: None, "with vectors": pack.vector}
    for name, vector_of in methods.items():
        for half, titles in {"tuning": seeds[::2], "other": seeds[1::2]}.items():
            rounds = zip(*(two_rounds(graph, books, seed, vector_of) for seed in titles), strict=True)
            hits = " and ".join(f"{statistics.mean(each):.2f}" for each in rounds)
            print(f"{name}, {half} half ({len(titles)} seeds): {hits} hits in two rounds of ten")
    hubs = sorted((pack.titles[concept] for concept in range(len(pack))), key=pack.in_links)[-MAX_SEEDS:]
    batches = {
        "one seed": [[seed] for seed in seeds[::10]],
        f"{MAX_SEEDS} seeds": [seeds[start::10][:MAX_SEEDS] for start in range(10)],
        f"the {MAX_SEEDS} most linked articles": [hubs] * 5,
    }
    for name, batch in batches.items():
        print(f"{name}: median {statistics.median(milliseconds(graph, pack, each) for each in batch):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
