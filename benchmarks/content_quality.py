"""`crokodil rank similar` on the OpenStax sections and `rank activities` on the learning lists.

    python -m benchmarks.content_quality [METHOD…]

It reads the files and scores the lists by itself, so that it shares no mistake with the product. The peer
is scikit-learn's TF-IDF.
"""

import csv
import gzip
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.live_site import DATA
from benchmarks.offline import Lists, ndcg_at_10, ranked, with_error

SECTIONS, LISTS = DATA / "openstax" / "sections.jsonl.gz", DATA / "learnlists"


def similar(methods: list[str]) -> None:
    with gzip.open(SECTIONS, "rt", encoding="utf-8") as file:
        sections = [json.loads(line) for line in file]
    chapters = defaultdict(set)
    for section in sections:
        chapters[section["course"], section["chapter"]].add(section["id"])
    books = sorted({section["course"] for section in sections})
    halves = {"all": books, "the tuning half": books[::2], "the other half": books[1::2]}

    def report(name: str, lists: Lists) -> None:
        wanted = [(s, chapters[s["course"], s["chapter"]] - {s["id"]}) for s in sections]
        scores = [(s["course"], ndcg_at_10(lists[s["id"]], others)) for s, others in wanted if others]
        parts = (f"{half} {with_error([x for c, x in scores if c in own])}" for half, own in halves.items())
        print(f"similar, {name}: {', '.join(parts)}", flush=True)

    texts = [f"{section['title']}\n{section['text']}" for section in sections]
    vectors = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts)
    best = np.argsort(2 * np.eye(len(texts)) - (vectors @ vectors.T).toarray(), axis=1)[:, :10]
    ids = [section["id"] for section in sections]
    report("scikit-learn", {id: [ids[at] for at in row] for id, row in zip(ids, best, strict=True)})
    for method in methods:
        report(method, ranked("similar", SECTIONS, method))


def activities(methods: list[str]) -> None:
    hidden = defaultdict(set)
    with gzip.open(LISTS / "activity_test.csv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            hidden[row["activity"]].add(row["resource"])
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("train", "resources", "activities", "activity_train"):
            shutil.copy(LISTS / f"{name}.csv.gz", scratch)
        for method in methods:
            lists = ranked("activities", Path(scratch), method)
            scores = [ndcg_at_10(lists[activity], own) for activity, own in hidden.items()]
            print(f"activities, {method}: {with_error(scores)}", flush=True)


if __name__ == "__main__":
    activities(sys.argv[1:] or ["default"])
    similar(sys.argv[1:] or ["default"])
