"""Finds the shipped weights of the blend, on validation splits of the train files. It opens no test file.

python -m benchmarks.tuning
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.classes import alone, draw_class
from benchmarks.live_site import DATA
from benchmarks.offline import post_reader, set_up_django
from recommender import methods
from recommender.evaluation import splits
from recommender.evaluation.folksonomy import Folksonomy
from recommender.learning import Example, fit, ndcg
from recommender.model import Model

CLASSES = range(100, 160)  # Seeds. `benchmarks.class_quality` has others.


def read(name: str, table: str) -> Folksonomy:
    from crokodil.laboratory.folders import Data

    data = Data(DATA / name, post_reader())
    return data.folksonomy(data.posts(table), "activity_train")


def for_users(split: splits.Split, weights: methods.Weights) -> Iterator[Example]:
    train, recommender = split.train, Model.fit(split.train.posts).recommender()
    for user, hidden in split.hidden.items():
        yield Example.of(recommender, train.user_query(user), train.owned(user), hidden, weights)


def for_activities(data: Folksonomy, weights: methods.Weights) -> Iterator[Example]:
    """Each activity with five links or more loses its latest fifth, and they lose who saved them."""
    filings = defaultdict(list)
    for filing in data.activities.filings:
        filings[filing.activity].append(filing)
    hidden = {
        activity: own[-math.ceil(splits.HIDDEN_SHARE * len(own)) :]
        for activity, own in filings.items()
        if len(own) >= splits.LEAST_POSTS
    }
    gone = {filing for own in hidden.values() for filing in own}
    anonymous = {filing.post for filing in gone}
    train = replace(
        data,
        posts=[replace(post, user=None) if post.id in anonymous else post for post in data.posts],
        activities=replace(data.activities, filings=[f for f in data.activities.filings if f not in gone]),
    )
    recommender = Model.fit(train.posts).recommender()
    for activity, own in hidden.items():
        wanted = {filing.resource for filing in own}
        yield Example.of(
            recommender, train.activity_query(activity), train.filed_in(activity), wanted, weights
        )


def report(name: str, examples: list[Example], shipped: methods.Weights) -> None:
    found = fit(examples, shipped)
    print(f"{name}, {len(examples)} queries: shipped {ndcg(examples, shipped).mean():.4f}", end=", ")
    print(f"fitted {ndcg(examples, found).mean():.4f} with {found}")


def main() -> None:
    set_up_django()
    subject, small, large = methods.FOR_A_SUBJECT, methods.IN_A_CLASS, methods.IN_A_CROWD
    report("For a subject", list(for_activities(read("learnlists", "train"), subject)), subject)
    lastfm = read("lastfm", "train")
    classes = (splits.by_user(alone(lastfm, draw_class(lastfm, seed))) for seed in CLASSES)
    report("In a class", [example for split in classes for example in for_users(split, small)], small)
    crowds = [splits.by_user(lastfm), splits.by_time(read("lastfm", "train_global"))]
    for _ in range(2):  # One cut has too few users, so it is made twice more, each time earlier.
        crowds.append(splits.by_time(crowds[-1].train))
    report("In a crowd", [example for split in crowds for example in for_users(split, large)], large)


if __name__ == "__main__":
    main()
