"""One FolkRank query on the Last.fm data, against networkx's PageRank on the same graph.

python -m benchmarks.folkrank
"""

import random
import time

import networkx
import numpy as np

from benchmarks.live_site import DATA
from benchmarks.offline import set_up_django
from recommender.corpus import Kind
from recommender.graph.walk import DAMPING
from recommender.model import Model
from recommender.query import Query
from recommender.sparse import Floats

QUERIES = 40


def main() -> None:
    set_up_django()
    from crokodil.laboratory.folders import Data

    data = Data(DATA / "lastfm")
    recommender = Model.fit(data.posts("assignments")).recommender()
    view, corpus = recommender.view, recommender.corpus
    graph = networkx.from_scipy_sparse_array(view.walk.edges.whole())

    def pagerank(preference: dict[int, int] | None) -> Floats:
        # It multiplies its tolerance by the number of nodes. This makes it 1e-6 in all.
        ranks = networkx.pagerank(graph, DAMPING, preference, tol=1e-6 / view.size)
        return np.array([ranks[node] for node in range(view.size)])

    def best(scores: Floats, user: int) -> set[int]:
        scores = np.where(view.is_resource, np.nan_to_num(scores, nan=-1), -1)
        scores[corpus.posts_of(user).resources] = -1
        return set(np.argsort(-np.round(scores, 12), kind="stable")[:10].tolist())

    baseline, ours, theirs, same = pagerank(None), [], [], []
    recommender.scores(Query(learner=1), "folkrank")  # Our uniform walk is not timed either.
    for user in random.Random(0).sample(sorted(data.users.values()), QUERIES):
        [node] = corpus.nodes_of(Kind.USER, [user])
        start = time.perf_counter()
        scores = recommender.scores(Query(learner=user), "folkrank").values
        middle = time.perf_counter()
        expected = pagerank({node: 1}) - baseline
        ours.append(1000 * (middle - start))
        theirs.append(1000 * (time.perf_counter() - middle))
        same.append(len(best(scores, node) & best(expected, node)) / 10)
    print(
        f"Median of {QUERIES}: ours {np.median(ours):.1f} ms, networkx {np.median(theirs):.0f} ms,", end=" "
    )
    print(f"{np.median(theirs) / np.median(ours):.0f} times as long. Same top ten: {np.mean(same):.1%}.")


if __name__ == "__main__":
    main()
