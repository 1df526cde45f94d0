"""The cosine between TF-IDF vectors (Salton and Buckley 1988).

A resource's text is that of all its posts. A stem that occurs c times in it, and in n of the N
resources with text, weighs

    (1 + ln c) · ln(1 + N/n)

The query is the weighted sum of the unit vectors of its seeds, the learner's resources and the topic.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.query import Interest
from recommender.scoring import Evidence, Link, Scorer, Scores
from recommender.sparse import Floats, Ints, reciprocal, summed, with_values
from recommender.view import View
from recommender.words import is_telling, split_words, stem

MIN_COSINE = 0.06
"""Below this, two texts share only a stray common word."""
_WORDS_NAMED = 3


class TfIdf(Scorer):
    name = "content"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.tf, self.idf = view.stems.damped, view.stems.idf
        self.per_length = np.sqrt(reciprocal(view.stems.squared @ self.idf**2))

    def vectors(self, nodes: Ints) -> csr_array:
        """Unit vectors, one a row; empty for a resource without text."""
        rows = self.tf.rows(nodes)
        scale = np.repeat(self.per_length[nodes], np.diff(rows.indptr))
        return with_values(rows, rows.data * self.idf[rows.indices] * scale)

    def score(self, interest: Interest) -> Scores:
        query, nodes = interest.query, interest.anchors
        weights = np.append(interest.resources[nodes], query.topic_weight)
        parts = vstack([self.vectors(nodes), self._topic_vector(query.topic)], format="csr")
        wanted = weights @ parts
        cosines = (self.tf @ (wanted * self.idf)) * self.per_length / (np.linalg.norm(wanted) or 1)
        values = np.where(cosines >= MIN_COSINE, cosines, np.nan)
        return Scores(values, partial(self._explain, nodes, weights, parts))

    def knows(self, topic: str) -> bool:
        """Whether each of its words is in some resource."""
        return all(at is not None and self.idf[at] for at in self._stems_in(topic))

    def _stems_in(self, topic: str) -> set[int | None]:
        return {self.corpus.stems.find(stem(word)) for word in split_words(topic) if is_telling(word)}

    def _topic_vector(self, topic: str) -> csr_array:
        stems = sorted(position for position in self._stems_in(topic) if position is not None)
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
