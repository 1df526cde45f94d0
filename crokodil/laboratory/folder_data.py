"""A folder as a data set to evaluate on, with the splits that come with it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from crokodil.laboratory.folders import Data
from crokodil.laboratory.reading import PostReader
from recommender.evaluation.protocols import Dataset
from recommender.evaluation.splits import Split
from recommender.query import Activities

_SPLIT_TABLES = {"user-split": ("train", "test"), "global-split": ("train_global", "test_global")}


def read_folder(path: Path, read: PostReader | None = None) -> Dataset:
    read = read or PostReader()
    data = Data(path, read)
    has = data.folder.has
    filings = "activity_assignments" if has("activity_assignments") else "activity_train"
    whole = data.folksonomy(data.posts("assignments", "train"), filings)
    splits: dict[str, Callable[[], Split]] = {
        name: partial(_post_split, path, read, *tables)
        for name, tables in _SPLIT_TABLES.items()
        if all(map(has, tables))
    }
    if has("activity_train") and has("activity_test"):
        splits["activity-split"] = partial(_activity_split, path, read)
    return Dataset(whole, data.labels, splits, read.reader)


def _post_split(path: Path, read: PostReader, earlier: str, later: str) -> Split:
    """Read afresh, so that the ids are those of `rank`. A filing of a hidden post would give it away."""
    data = Data(path, read)
    train = data.folksonomy(data.posts(earlier), "activity_train")
    hidden = [post for post in data.posts(later) if post.user and post.resource not in train.owned(post.user)]
    pairs = {(post.user, post.resource) for post in hidden}
    filings = [filing for filing in train.activities.filings if (filing.user, filing.resource) not in pairs]
    members = {(filing.user, filing.activity) for filing in filings if filing.user is not None}
    return Split.of(replace(train, activities=Activities(filings, train.activities.parents, members)), hidden)


def _activity_split(path: Path, read: PostReader) -> Split:
    data = Data(path, read)
    train = data.folksonomy(data.posts("train", "assignments"), "activity_train", every_resource=True)
    known, hidden = {post.resource for post in train.posts}, defaultdict(set)
    for _user, name, activity in data.folder.filings("activity_test"):
        if (resource := data.resource_id(name)) in known:
            hidden[data.activities[activity]].add(resource)
    return Split(train, dict(sorted(hidden.items())))
