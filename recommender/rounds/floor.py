"""Deciding whether a text is likely to fit a question at all. docs/methods.md says how the limits were set.

A fit of 1 is as good as the best answer must be. Without one that good, nothing is shown.
"""

import math

import numpy as np

from recommender.sparse import Floats

LEAST_FIT = 0.8
LEAST_SHARE_OF_BEST = 0.5
_MEANING_FITS, _WORDS_IN_MEANING = 0.46, 0.2
_WORDS_FIT, _WORDS_FIT_AGAINST_MEANING = 0.35, 0.85
_SHORT_QUESTION, _USUAL_LENGTH = 3, 150


def saturated(
    counts: Floats, lengths: Floats, *, usual_length: float = _USUAL_LENGTH, k: float = 1.2
) -> Floats:
    """BM25's weight of a term that occurs so often in a text of that length, from 0 to 1."""
    return counts / (counts + k * (0.25 + 0.75 * lengths / usual_length))


def fits(cosines: Floats, has_vector: np.ndarray, strength: Floats, coverage: Floats, terms: int) -> Floats:
    """Measure each text against a question with so many terms, by meaning and by words.

    `coverage` is the share of the question's weight that a text has the words for, and `strength` the
    same with each word `saturated`. No text has all the words of a long question, while half of a short
    one says little. Where the sentence model sees nothing, only nearly all the words outweigh it.
    """
    by_meaning = (cosines + _WORDS_IN_MEANING * strength) / _MEANING_FITS
    allowance = math.sqrt(terms / _SHORT_QUESTION) if terms > _SHORT_QUESTION else np.sqrt(coverage)
    return np.where(
        has_vector,
        np.maximum(by_meaning, strength * coverage / _WORDS_FIT_AGAINST_MEANING),
        strength * allowance / _WORDS_FIT,
    )


def above_floor(fit: Floats, best: float) -> np.ndarray:
    """Mark the texts that may be shown, given the fit of the best that the viewer sees."""
    least = max(LEAST_FIT, LEAST_SHARE_OF_BEST * min(best, 2))
    return (np.round(fit, 6) >= least) & (round(best, 6) >= 1)
