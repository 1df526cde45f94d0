"""Findings as sentences and a table, which the terminal and the report share."""

from collections.abc import Sequence

import numpy as np

from recommender.evaluation.tables import Table, as_text, figure
from recommender.evaluation.texts.measures import Findings, Row

_FOLDS = {
    "course": "A course’s texts stay in one fold.",
    "chapter": "A chapter’s texts stay in one fold, but a course is spread over several.",
    "text": "Texts fall into folds at random, so their chapters and courses are also trained on.",
}


def introduction(findings: Findings) -> str:
    study, coverage = findings.study, findings.coverage
    sizes = np.bincount(study.labels)
    sentences = [
        f"{len(study.samples):,} texts in {len(sizes)} subjects.",
        f"Always guessing the largest scores {100 * sizes.max() / sizes.sum():.1f}%.",
        _FOLDS[study.unit],
    ]
    if coverage:
        sentences.append(
            f"Of their {coverage.concepts:,} concepts, {coverage.with_vector:,} have a vector in the pack, "
            f"with {coverage.rank_share:.0%} of the PageRank."
        )
    return " ".join(sentences)


def scores(findings: Findings) -> Table:
    caption = "Accuracy in % ± the standard deviation over the folds"
    header = ["Representation", *findings.rows[0].accuracies]
    if unit := findings.study.neighbourhood:
        caption += f", and same-{unit} nDCG@10 ± its standard error"
        header.append("nDCG@10")
    return Table(caption, [*header, "No vector"], [_cells(row) for row in findings.rows])


def findings_as_text(findings: Findings) -> str:
    return f"{findings.study.title}\n{introduction(findings)}\n\n{as_text(scores(findings))}"


def _cells(row: Row) -> list[str]:
    ranking = [figure(row.ndcg)] if row.ndcg else []
    accuracies = map(_percent, row.accuracies.values())
    return [row.representation.name, *accuracies, *ranking, f"{row.representation.empty:,}"]


def _percent(accuracies: Sequence[float]) -> str:
    return f"{100 * np.mean(accuracies):.1f} ± {100 * np.std(accuracies, ddof=1):.1f}"
