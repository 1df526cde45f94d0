"""Association rules between tags (Beldjoudi and Seridi 2018). The paper has no formulas; these are ours.

A transaction is one learner's set of tags. A rule A → B has one or two tags in A and one in B, holds for
at least three learners, and for at least half of those who use A. It applies if the learner uses A but not
B, and gives each resource tagged B

    score = confidence · weight

A tag can mean different things, so the weight is the largest cosine between the learner's tag set and that
of somebody who put B on the resource. Below 0.3 it is instead the resource's largest Jaccard index with one
that the learner saved or liked, over their `features`. A resource keeps its best score.

Only the rules that apply are mined, for each query, from the learner's 40 most used tags.
"""

from functools import cached_property, partial
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import ABSENT, Floats, Ints, binary, positive, reciprocal, summed

_OWN_TAGS = 40


class Rules(Scorer):
    name = "rules"
    min_learners, min_confidence, min_similarity = 3, 0.5, 0.3

    @cached_property
    def features(self) -> csr_array:
        """As zeros and ones, what DBpedia says of each resource's concepts or, failing that, its tags."""
        described = self.view.features.raw.whole()
        _users, resources, tags = self.corpus.assignments
        bare = np.diff(described.indptr)[resources] == 0
        tagged = summed(resources[bare], tags[bare], 1, (self.view.size, self.view.size))
        return binary(hstack([described, tagged], format="csr"))

    @cached_property
    def _transactions(self) -> csr_array:
        users, _resources, tags = self.corpus.assignments
        return binary(
            summed(users[users != ABSENT], tags[users != ABSENT], 1, (self.view.size, self.view.size))
        )

    @cached_property
    def _users_of(self) -> csr_array:
        return self._transactions.T.tocsr()

    def score(self, interest: Interest) -> Scores:
        used = np.bincount(interest.posts.tags.indices, minlength=self.view.size)
        confidence, causes = self._mine(used)
        is_implied = confidence[self.corpus.assignments[2]] > 0
        users, resources, tags = (nodes[is_implied] for nodes in self.corpus.assignments)
        sizes = np.diff(self._transactions.indptr) * np.count_nonzero(used)
        cosines = np.append(self._transactions @ np.sign(used) * np.sqrt(reciprocal(sizes)), 0)  # For ABSENT.

        pairs, pair_of = np.unique(resources * self.view.size + tags, return_inverse=True)
        social = np.zeros(len(pairs))
        np.maximum.at(social, pair_of, cosines[users])
        resources, tags = np.divmod(pairs, self.view.size or 1)
        weights = np.where(social >= self.min_similarity, social, self._jaccard(resources, interest.anchors))
        earned, values = confidence[tags] * weights, np.zeros(self.view.size)
        np.maximum.at(values, resources, earned)
        explain = partial(self._explain, interest, resources, tags, earned, causes)
        return Scores(positive(values), explain, interest.learner_share)

    def _mine(self, used: Ints) -> tuple[Floats, Ints]:
        """By tag B, the highest confidence of a rule that applies; and the tags of that rule's A."""
        own = np.lexsort((self.corpus.node_keys, -used))[: min(_OWN_TAGS, np.count_nonzero(used))]
        if not len(own):
            return np.zeros(self.view.size), used
        pairs = np.array([*zip(own, own, strict=True), *combinations(own, 2)])  # The simpler rule wins a tie.
        first, second = pairs.T
        supporters = self._users_of[first] * self._users_of[second]
        rules = (supporters @ self._transactions).tocoo()
        confidence = rules.data / supporters.sum(axis=1)[rules.row]
        holds = (
            (rules.data >= self.min_learners) & (confidence >= self.min_confidence) & (used[rules.col] == 0)
        )
        order = np.flatnonzero(holds)[np.lexsort((-rules.row[holds], confidence[holds]))]
        best, causes = np.zeros(self.view.size), np.zeros((self.view.size, 2), dtype=np.int64)
        best[rules.col[order]], causes[rules.col[order]] = confidence[order], pairs[rules.row[order]]
        return best, causes

    def _jaccard(self, resources: Ints, anchors: Ints) -> Floats:
        distinct, places = np.unique(resources, return_inverse=True)
        sizes, best = np.diff(self.features.indptr), np.zeros(len(distinct))
        shared = (self.features[distinct] @ self.features[anchors].T).tocoo()
        union = sizes[distinct[shared.row]] + sizes[anchors[shared.col]] - shared.data
        np.maximum.at(best, shared.row, shared.data / union)
        return best[places]

    def _explain(
        self, interest: Interest, resources: Ints, tags: Ints, earned: Floats, causes: Ints, resource: int
    ) -> Evidence:
        own = np.flatnonzero(resources == resource)
        tag = int(tags[own[np.lexsort((self.corpus.node_keys[tags[own]], -np.round(earned[own], 12)))[0]]])
        used, corpus = list(dict.fromkeys(causes[tag].tolist())), self.corpus
        posts = corpus.post_with(resource=resource, tag=tag), *map(interest.posts.first_with, used)
        return Evidence(Link.RULE, posts, tag=corpus.id_of(tag), causes=tuple(map(corpus.id_of, used)))
