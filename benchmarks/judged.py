"""Questions with people's judgements of what answers them, and a learner who rates by those."""

import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.live_site import DATA

REVIEWS = ["antihistamines", "estrogens", "nsaids", "incontinence", "software-reviews"]
NAMES = ["cranfield", "medline", "openstax", *REVIEWS]
ROUNDS = 5

Rounds = Generator[list[str], list[bool], None]
"""Yields each round's addresses, and is sent which of them were liked."""


class Topic(NamedTuple):
    question: str
    relevant: set[str]
    subject: str = ""


class Collection(NamedTuple):
    file: Path
    texts: list[dict[str, Any]]
    topics: list[Topic]

    @classmethod
    def named(cls, name: str) -> "Collection":
        folder = DATA / "judged" / name
        file = DATA / "openstax" / "sections.jsonl.gz" if name == "openstax" else folder / "texts.jsonl.gz"
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            texts = list(map(json.loads, lines))
        return cls(file, texts, _chapters(texts) if name == "openstax" else _judged(folder, texts))


def _chapters(sections: list[dict[str, Any]]) -> list[Topic]:
    chapters = defaultdict(set)
    for section in sections:
        chapters[section["path"][-2], section["course"], section["subject"]].add(section["url"])
    return [Topic(title, urls, subject) for (title, _, subject), urls in chapters.items() if len(urls) >= 3]


def _judged(folder: Path, texts: list[dict[str, Any]]) -> list[Topic]:
    urls, relevant = {str(text["id"]): text["url"] for text in texts}, defaultdict(set)
    for row in _rows(folder / "relevant.csv"):
        relevant[row["topic"]].add(urls[row["resource"]])
    return [Topic(row["text"], relevant[row["topic"]]) for row in _rows(folder / "topics.csv")]


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def explore(rounds: Rounds, topic: Topic) -> tuple[int, int]:
    """Go on until a round has no like. Return how many relevant items came in all, and in the first round."""
    likes = [[url in topic.relevant for url in next(rounds)]]
    while any(likes[-1]) and len(likes) < ROUNDS:
        likes.append([url in topic.relevant for url in rounds.send(likes[-1])])
    return sum(map(sum, likes)), sum(likes[0])
