"""The cosine between TF-IDF vectors (Salton and Buckley 1988).

A resource's text is that of all its posts. A stem that occurs c times in it, and in n of the N
resources with text, weighs

    (1 + ln c) · ln(1 + N/n)

The query is the weighted sum of the unit vectors of its seeds, the learner's resources and the topic.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.corpus import Corpus, Kind, Table
from recommender.scoring import Evidence, Link, Query, Scores
from recommender.sparse import (
    Arrays,
    Floats,
    Ints,
    Patched,
    from_arrays,
    padded,
    reciprocal,
    summed,
    to_arrays,
    with_values,
)
from recommender.words import is_telling, split_words, stem

MIN_COSINE = 0.06
"""Below this, two texts share only a stray common word."""
_WORDS_NAMED = 3


class TfIdf:
    name = "content"

    @staticmethod
    def fit(corpus: Corpus) -> Arrays:
        counts = _counts(corpus, corpus.base)
        damped = _damped(counts).data
        return {**to_arrays("counts", counts), "tf": damped, "tf2": damped**2, "spread": _spread(counts)}

    def __init__(self, corpus: Corpus, fitted: Arrays) -> None:
        counts = from_arrays("counts", fitted)
        shape = len(corpus.nodes), len(corpus.stems)
        # Damping is not additive, so a resource with a changed post has its whole row replaced.
        touched = np.union1d(corpus.added.resources, corpus.removed.resources)
        before = summed(touched, touched, 1, (shape[0], shape[0])) @ padded(counts, shape)
        after = before + _counts(corpus, corpus.added) - _counts(corpus, corpus.removed)
        old, new = _damped(before), _damped(after)

        spread = np.pad(fitted["spread"], (0, shape[1] - counts.shape[1])) + _spread(after) - _spread(before)
        texts = _count_texts(counts) + _count_texts(after) - _count_texts(before)
        self.corpus = corpus
        self.idf = np.log1p(texts * reciprocal(spread))
        self.tf = Patched(with_values(counts, fitted["tf"]), new - old)
        squares = Patched(with_values(counts, fitted["tf2"]), new.power(2) - old.power(2))
        self.per_length = np.sqrt(reciprocal(squares @ self.idf**2))

    def vectors(self, nodes: Ints) -> csr_array:
        """Unit vectors, one a row; empty for a resource without text."""
        rows = self.tf.rows(nodes)
        scale = np.repeat(self.per_length[nodes], np.diff(rows.indptr))
        return with_values(rows, rows.data * self.idf[rows.indices] * scale)

    def score(self, query: Query) -> Scores:
        anchors = self._anchors(query)
        nodes = np.fromiter(anchors, dtype=np.int64)
        weights = np.array([*anchors.values(), query.topic_weight])
        parts = vstack([self.vectors(nodes), self._topic_vector(query.topic)], format="csr")
        wanted = weights @ parts
        cosines = (self.tf @ (wanted * self.idf)) * self.per_length / (np.linalg.norm(wanted) or 1)
        values = np.where(cosines >= MIN_COSINE, cosines, np.nan)
        return Scores(values, partial(self._explain, nodes, weights, parts))

    def _anchors(self, query: Query) -> dict[int, float]:
        anchors = query.seed_nodes(self.corpus)
        if (learner := self.corpus.node(Kind.USER, query.learner)) is not None:
            own = self.corpus.resources_of(learner).tolist()
            for node in own:
                anchors[node] = anchors.get(node, 0) + query.learner_weight / len(own)
        return {node: anchors[node] for node in sorted(anchors, key=self.corpus.id_of)}

    def _topic_vector(self, topic: str) -> csr_array:
        found = {self.corpus.stems.find(stem(word)) for word in split_words(topic) if is_telling(word)}
        stems = sorted(position for position in found if position is not None)
        values = self.idf[stems] / (np.linalg.norm(self.idf[stems]) or 1)
        return summed([0] * len(stems), stems, values, (1, len(self.idf)))

    def _explain(self, anchors: Ints, weights: Floats, parts: csr_array, resource: int) -> Evidence | None:
        """Name the part of the query that added most to the cosine, and the words through which it did."""
        stems, tf = self.tf.row(resource)
        vector = np.zeros(len(self.idf))
        vector[stems] = tf * self.idf[stems]
        added = np.round(weights * (parts @ vector), 10)
        added[:-1][anchors == resource] = 0
        best = int(added.argmax())
        if added[best] < 1e-8:
            return None

        row = slice(*parts.indptr[best : best + 2])
        stems = parts.indices[row]
        shares = np.round(parts.data[row] * vector[stems], 10)
        strong = shares >= max(np.sort(shares)[-2 * _WORDS_NAMED :].min(), 1e-10)
        share_of = dict(zip(stems[strong].tolist(), shares[strong], strict=True))
        shared = sorted(share_of, key=lambda at: (-share_of[at], self.corpus.stems[at]))[: 2 * _WORDS_NAMED]
        return self._evidence(shared, resource, int(anchors[best]) if best < len(anchors) else None)

    def _evidence(self, shared: list[int], resource: int, anchor: int | None) -> Evidence:
        """Prefer words that both texts have, plurals aside: "passes" and "passing" share only a stem."""
        ours = self.corpus.uses_of(shared, resource)
        theirs = ours if anchor is None else self.corpus.uses_of(shared, anchor)
        alike = [at for at in shared if ours[at][1].rstrip("es") == theirs[at][1].rstrip("es")]
        named = (alike or shared)[:_WORDS_NAMED]
        return Evidence(
            Link.WORDS,
            posts=tuple(sorted({uses[at][0] for uses in (ours, theirs) for at in named})),
            words=tuple(ours[at][1] for at in named),
            anchor=None if anchor is None else self.corpus.id_of(anchor),
        )


def _counts(corpus: Corpus, posts: Table) -> csr_array:
    """How often each stem occurs in each resource's posts."""
    resources = np.repeat(posts.resources, np.diff(posts.words.indptr))
    shape = len(corpus.nodes), len(corpus.stems)
    return summed(resources, corpus.stem_of[posts.words.indices], posts.words.data, shape)


def _damped(counts: csr_array) -> csr_array:
    return with_values(counts, 1 + np.log(counts.data))


def _spread(counts: csr_array) -> Floats:
    """In how many resources each stem occurs."""
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(float)


def _count_texts(counts: csr_array) -> int:
    return int(np.count_nonzero(np.diff(counts.indptr)))
