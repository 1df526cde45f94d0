"""Suggested tags on Last.fm's train file, by all the evidence and by parts of it.

    python -m benchmarks.tag_quality

Each user's latest fifth is hidden, and some of those posts are drawn at random.
"""

import random
from unittest.mock import patch

import numpy as np

from benchmarks.live_site import DATA
from benchmarks.offline import set_up_django, with_error
from recommender.evaluation import splits
from recommender.model import Model
from recommender.suggestions import tags
from recommender.suggestions.saving import Saving

DRAWN, OFFERED = 500, 6
WITHOUT = {
    "The same and similar pages": ["NAMED", "FAMILIAR", "HABIT"],
    "The learner's habits": ["SAME_PAGE", "SIMILAR", "NAMED"],
    "All the evidence": [],
}


def report(name: str, offered: list[list[int]], given: list[set[int]]) -> None:
    hits = [[tag in right for tag in some] or [False] for some, right in zip(offered, given, strict=True)]
    measures = {
        "precision": [np.mean(each) for each in hits],
        "recall": [sum(each) / len(right) for each, right in zip(hits, given, strict=True)],
        "one is right": list(map(any, hits)),
        "the first is": [each[0] for each in hits],
    }
    print(
        f"{name}:", ", ".join(f"{what} {with_error(np.array(values))}" for what, values in measures.items())
    )


def main() -> None:
    set_up_django()
    from crokodil.laboratory.folders import Data
    from crokodil.recommendations.suggestions.tags import named_tags

    data = Data(DATA / "lastfm")
    everything = data.folksonomy(data.posts("train"), "activity_train")
    train = splits.by_user(everything).train.posts
    kept, recommender = {post.id for post in train}, Model.fit(train).recommender()
    hidden = [post for post in everything.posts if post.id not in kept and post.tags]
    drawn = random.Random(0).sample(hidden, DRAWN)
    titles = [data.folder.described(data.resources[post.resource])[0] for post in drawn]
    given, named = [set(post.tags) for post in drawn], [named_tags(data.labels, title) for title in titles]

    def ranking(at: int) -> tags.TagRanking:
        return tags.TagRanking(Saving(recommender, drawn[at].user, drawn[at].resource, titles[at]))

    report("The commonest", [ranking(0).commonest((), OFFERED)] * DRAWN, given)
    for name, weights in WITHOUT.items():
        with patch.dict(vars(tags), dict.fromkeys(weights, 0.0)):
            report(name, [ranking(at).best(named[at], (), OFFERED) for at in range(DRAWN)], given)


if __name__ == "__main__":
    main()
