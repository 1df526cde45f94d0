"""Which method beats which: paired Wilcoxon signed-rank tests, corrected as by Holm (1979)."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata, wilcoxon

from recommender.sparse import Floats

LEVEL = 0.05
_FEW = 13


class Verdict(NamedTuple):
    p: float
    lead: int
    """1 if the first method is ahead by the signed ranks, −1 if the second is, and else 0."""

    @property
    def outcome(self) -> int:
        """The lead, if it is significant."""
        return self.lead if self.p < LEVEL else 0


def compare(values: Mapping[str, Floats]) -> dict[tuple[str, str], Verdict]:
    """Every pair of methods, in both orders. Each has one value for each of the same users."""
    raw = {(one, other): _test(values[one] - values[other]) for one, other in combinations(values, 2)}
    verdicts = {}
    for (one, other), p in zip(raw, holm([verdict.p for verdict in raw.values()]), strict=True):
        lead = raw[one, other].lead
        verdicts[one, other], verdicts[other, one] = Verdict(p, lead), Verdict(p, -lead)
    return verdicts


def holm(p_values: Sequence[float]) -> list[float]:
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1).tolist()


def _test(differences: Floats) -> Verdict:
    differences = np.round(differences, 12)
    differences = differences[differences != 0]
    if not len(differences):
        return Verdict(1.0, 0)
    lead = np.sign(rankdata(np.abs(differences)) @ np.sign(differences))
    # For so few with ties SciPy would try every permutation, slowly. The table without ties is close enough.
    method = "exact" if len(differences) <= _FEW else "auto"
    return Verdict(float(wilcoxon(differences, method=method).pvalue), int(lead))
