"""`crokodil rank users` against the `implicit` library's ALS, on both test splits of the Last.fm data.

    python -m benchmarks.quality

It reads the files and scores the lists by itself, so that it shares no mistake with the product.
"""

import csv
import gzip
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

from benchmarks.live_site import DATA
from benchmarks.offline import Lists, ndcg_at_10, ranked, with_error

LASTFM = DATA / "lastfm"


def saves(path: Path) -> Lists:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            found[row["user"]][row["resource"]] = None
    return {user: list(resources) for user, resources in found.items()}


def ours(train: Path) -> Lists:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(train, Path(scratch, "train.csv.gz"))
        for name in ("resources.csv.gz", "friendships.csv.gz"):
            shutil.copy(LASTFM / name, scratch)
        return ranked("users", Path(scratch))


def als(train: Lists) -> Lists:
    """With settings that were tuned for the per-user split."""
    resources = sorted({resource for own in train.values() for resource in own})
    columns = {resource: column for column, resource in enumerate(resources)}
    rows, places = zip(
        *((row, columns[item]) for row, own in enumerate(train.values()) for item in own), strict=True
    )
    matrix = csr_matrix((np.ones(len(rows), dtype=np.float32), (rows, places)))
    model = AlternatingLeastSquares(factors=128, regularization=60, alpha=15, iterations=12, random_state=0)
    model.fit(matrix, show_progress=False)
    best, _scores = model.recommend(np.arange(len(train)), matrix)
    return {user: [resources[column] for column in row] for user, row in zip(train, best, strict=True)}


def main() -> None:
    for split, suffix in (("Per user", ""), ("Global cut", "_global")):
        train = saves(path := LASTFM / f"train{suffix}.csv.gz")
        known = {resource for own in train.values() for resource in own}
        later = {
            user: known.intersection(own) for user, own in saves(LASTFM / f"test{suffix}.csv.gz").items()
        }
        hidden = {user: own for user, own in later.items() if own and user in train}
        default, peer = (
            np.array([ndcg_at_10(lists[user], own) for user, own in hidden.items()])
            for lists in (ours(path), als(train))
        )
        print(
            f"{split}, {len(hidden)} users: default {with_error(default)}, ALS {with_error(peer)},", end=" "
        )
        print(f"difference {with_error(default - peer)}", flush=True)


if __name__ == "__main__":
    main()
