"""How well each representation does in a study."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recommender.evaluation import metrics
from recommender.evaluation.texts.classifiers import predictions
from recommender.evaluation.texts.folds import FOLDS, folds
from recommender.evaluation.texts.representations import Coverage, Representation, Representer
from recommender.evaluation.texts.studies import Study
from recommender.sparse import Ints


class Row(NamedTuple):
    representation: Representation
    accuracies: Mapping[str, Sequence[float]]
    """Each classifier's, in each fold."""
    ndcg: metrics.Estimate | None


class Findings(NamedTuple):
    study: Study
    rows: Sequence[Row]
    coverage: Coverage | None


def measure(study: Study, representer: Representer, seed: int, progress: Callable[[str], None]) -> Findings:
    rows, everything = [], np.arange(len(study.samples))
    for representation in representer.representations(study.samples):
        progress(f"{study.title}: {representation.name}")
        ndcg = None
        if unit := study.neighbourhood:
            ndcg = neighbour_ndcg(representation.space(everything).cosines, study.groups(unit), seed)
        rows.append(Row(representation, accuracies(study, representation, seed), ndcg))
    return Findings(study, rows, representer.coverage(study.samples))


def accuracies(study: Study, representation: Representation, seed: int) -> dict[str, list[float]]:
    """Every representation meets the same folds. A text without a vector is still asked about."""
    labels, groups, found = study.labels, study.groups(study.unit), defaultdict(list)
    for train, test in folds(labels, groups, FOLDS, seed):
        space = representation.space(train)
        for name, predicted in predictions(space, train, labels[train], groups[train], test, seed):
            found[name].append(float((predicted == labels[test]).mean()))
    return dict(found)


def neighbour_ndcg(cosines: np.ndarray, groups: Ints, seed: int) -> metrics.Estimate:
    """Each text asks for the rest of its group. Ties fall by a shuffle, as a file lists groups together."""
    order = np.random.default_rng(seed).permutation(len(groups))
    cosines, groups = cosines[order][:, order], groups[order]
    np.fill_diagonal(cosines, -np.inf)
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, : min(metrics.TOP, len(groups) - 1)]
    others = np.bincount(groups)[groups] - 1
    values = [
        metrics.ndcg((np.flatnonzero(hits) + 1).tolist(), targets) if targets else np.nan
        for hits, targets in zip(groups[nearest] == groups[:, None], others, strict=True)
    ]
    return metrics.estimate(values, groups.tolist())
