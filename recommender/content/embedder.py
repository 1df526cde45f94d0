"""EMBEDD-ER (Bazouzi et al. 2023): a text as the mean of the vectors of its Wikipedia concepts."""

from collections.abc import Callable

import numpy as np

from recommender.knowledge.annotation import Ranks


def embed(
    ranks: Ranks, vector_of: Callable[[str], np.ndarray | None], *, weighted: bool = True
) -> np.ndarray | None:
    """e = Σ pᵢeᵢ / Σ pᵢ, the paper's equation 1. Unweighted, every p is 1.

    The paper does not cover concepts without a vector. They are skipped, and if none is left there is no
    embedding, since zeros have no cosine.
    """
    known = [(rank, e) for title, rank in ranks.items() if rank > 0 and (e := vector_of(title)) is not None]
    if not known:
        return None
    weights, vectors = zip(*known, strict=True)
    mean: np.ndarray = np.average(vectors, axis=0, weights=weights if weighted else None)
    return mean
