"""Conjoint usage: resources are related as far as they are used in the same sessions.

With c[t, r] the visits to r in session t,

    w(r, s) = Σ_t c[t,r]·c[t,s] / √(Σ_t c[t,r]² · Σ_t c[t,s]²)

The paper gives no formula for the weight.
"""

from scipy.sparse import csr_array

from recommender.usage.nearest import Similarity, mutual, nearest, products, unit_rows
from recommender.usage.sessions import Sessions

EDGES = 10


def vectors(sessions: Sessions) -> csr_array:
    """Rows whose products are w."""
    return unit_rows(csr_array(sessions.visits.T))


def weights(sessions: Sessions) -> Similarity:
    return products(vectors(sessions))


def graph(sessions: Sessions) -> csr_array:
    """Each resource's heaviest edges."""
    return mutual(nearest(weights(sessions), sessions.size, EDGES))
