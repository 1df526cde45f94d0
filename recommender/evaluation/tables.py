"""Results as sentences and tables, which the terminal and the report share."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recommender.evaluation.metrics import Estimate
from recommender.evaluation.protocols import LITERAL, PROTOCOLS, STRICT, Result, Settings, Simulations
from recommender.evaluation.significance import LEVEL, Verdict
from recommender.evaluation.simulation import MISS_STARS, ROUNDS, SHOWN
from recommender.evaluation.trials import MEASURES, Comparison

ROUND_MEASURES = {
    "precision": "Precision",
    "recall": "Cumulative recall",
    "f1": "F1",
    "diversity": "Diversity",
    "novelty": "Novelty",
}
WHY_THEY_DIFFER = (
    "The literal form leaves the hidden post filed in its activity, so a method that reads filings is still "
    "told that this user has this resource; the strict form hides the filing too, so choose by that one."
)
_STILL_THEIRS = "A post with another tag stays the user’s, which makes its resource easy to find."


class Table(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def introduction(result: Result, settings: Settings) -> str:
    name, outcome = result
    if isinstance(outcome, str):
        return f"Skipped. {outcome}"
    if isinstance(outcome, Comparison):
        owners = "Activities" if name == "activity-split" else "Users"
        facts = f"Queries: {len(outcome.owners)}. {owners}: {len(set(outcome.owners))}."
        if name in (LITERAL, STRICT, "rt"):
            facts = f"Queried by {'tag' if settings.by_tag else 'user'}. {facts}"
    else:
        misses = f"get {MISS_STARS} stars" if settings.rates_misses else "stay unrated"
        facts = f"Misses {misses}. Users: {len(next(iter(outcome.values())).sessions)}."
    caveat = f" {_STILL_THEIRS}" if name == "rt" and not settings.by_tag else ""
    return f"{PROTOCOLS[name].summary} {facts}{caveat}"


def measures(comparison: Comparison) -> Table:
    rows = [
        [
            method,
            *(figure(comparison.estimate(method, measure)) for measure in MEASURES.values()),
            figure(comparison.coverage(method)),
            f"{comparison.unranked(method)} of {comparison.targets}",
        ]
        for method in comparison.methods
    ]
    return Table("Means with their standard errors", ["Method", *MEASURES, "Coverage", "Unranked"], rows)


def significance(comparison: Comparison) -> Table:
    methods, verdicts = comparison.methods, comparison.verdicts
    rows = [
        [f"{number} {one}", *("" if one == other else _verdict(verdicts[one, other]) for other in methods)]
        for number, one in enumerate(methods, 1)
    ]
    caption = (
        f"Holm-corrected p of Wilcoxon tests on {comparison.tested}. "
        f"Where p < {LEVEL}, the row wins (+) or loses (-) against the column"
    )
    return Table(caption, ["Method", *map(str, range(1, len(methods) + 1))], rows)


def gains(simulations: Simulations) -> Table:
    rows = [
        [method, figure(run.found, 2), figure(run.found_extended, 2), figure(run.gain, 2, sign="+")]
        for method, run in sorted(simulations.items(), key=lambda pair: -pair[1].found.mean)
    ]
    header = ["Method", "By rating", f"First list, to {SHOWN}", "Paired difference"]
    return Table("Hidden items found per user", header, rows)


def rounds(simulations: Simulations) -> list[Table]:
    header = ["Method", *(f"Round {number}" for number in range(1, ROUNDS + 1))]
    return [
        Table(title, header, [[name, *map(figure, run.curve(measure))] for name, run in simulations.items()])
        for measure, title in ROUND_MEASURES.items()
    ]


def leak(results: Iterable[Result]) -> Table | None:
    """Both forms of LeavePostOut side by side, if both were run."""
    outcomes = dict(results)
    literal, strict = outcomes.get(LITERAL), outcomes.get(STRICT)
    if not (isinstance(literal, Comparison) and isinstance(strict, Comparison)):
        return None
    rows = [
        [method, *(figure(form.estimate(method, MEASURES["MAP"])) for form in (literal, strict))]
        for method in literal.methods
    ]
    return Table("MAP on the same hidden posts", ["Method", "Literal", "Strict"], rows)


def figure(estimate: Estimate, digits: int = 3, sign: str = "") -> str:
    if math.isnan(estimate.mean):
        return "n/a"
    error = "" if math.isnan(estimate.error) else f" ± {estimate.error:.{digits}f}"
    return f"{estimate.mean:{sign}.{digits}f}{error}"


def result_as_text(result: Result, settings: Settings) -> str:
    outcome, tables = result.outcome, []
    if isinstance(outcome, Comparison):
        tables = [measures(outcome), *([significance(outcome)] if outcome.verdicts else [])]
    elif not isinstance(outcome, str):
        tables = [gains(outcome), *rounds(outcome)]
    heading = f"{PROTOCOLS[result.protocol].title}\n{introduction(result, settings)}"
    return "\n\n".join([heading, *map(as_text, tables)])


def as_text(table: Table) -> str:
    rows = [table.header, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows)
    return "\n".join([f"{table.caption}:", *lines])


def _verdict(verdict: Verdict) -> str:
    mark = {1: "+ ", 0: "", -1: "- "}[verdict.outcome]
    return mark + (
        "<.001" if verdict.p < 0.001 else f"{verdict.p:.3f}".removeprefix("0").removesuffix(".000")
    )
