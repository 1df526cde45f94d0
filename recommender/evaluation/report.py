"""Results as one HTML page that loads nothing. It holds figures only: no title, tag or name from the data."""

from collections.abc import Iterable, Sequence

from recommender.evaluation import plots, tables
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.page import frame, table_html
from recommender.evaluation.protocols import PROTOCOLS, Result, Settings, Simulations
from recommender.evaluation.trials import Comparison


def render(results: Sequence[Result], data: Folksonomy, settings: Settings) -> str:
    links = (f'<a href="#{name}">{PROTOCOLS[name].title}</a>' for name, _ in results)
    parts = [
        f"<p>{_extent(data)} Seed {settings.seed}.</p>",
        f"<nav>{''.join(links)}</nav>",
        _leak(results),
        *(_section(result, settings) for result in results),
    ]
    return frame("Evaluation", parts)


def _extent(data: Folksonomy) -> str:
    resources = {post.resource for post in data.posts}
    tags = {tag for post in data.posts for tag in post.tags}
    return (
        f"{len(data.posts):,} posts, {len(data.posts_of):,} users, {len(resources):,} resources, "
        f"{len(tags):,} tags and {len(data.activities.filings):,} filings."
    )


def _leak(results: Sequence[Result]) -> str:
    if not (table := tables.leak(results)):
        return ""
    return f"<h2>LeavePostOut: literal and strict</h2><p>{tables.WHY_THEY_DIFFER}</p>{table_html(table)}"


def _section(result: Result, settings: Settings) -> str:
    name, outcome = result
    heading = f'<h2 id="{name}">{PROTOCOLS[name].title}</h2><p>{tables.introduction(result, settings)}</p>'
    if isinstance(outcome, Comparison):
        return heading + _comparison(outcome, "activity" if name == "activity-split" else "user")
    return heading if isinstance(outcome, str) else heading + _rounds(outcome)


def _comparison(comparison: Comparison, owner: str) -> str:
    figures = [plots.violins(comparison, owner), plots.precision_curves(comparison)]
    matrix = table_html(tables.significance(comparison)) if comparison.verdicts else ""
    return table_html(tables.measures(comparison)) + _plots(figures, comparison.methods) + matrix


def _rounds(simulations: Simulations) -> str:
    figures = [plots.round_curves(simulations, *measure) for measure in tables.ROUND_MEASURES.items()]
    details = "".join(map(table_html, tables.rounds(simulations)))
    return (
        table_html(tables.gains(simulations))
        + _plots(figures, list(simulations))
        + f"<details><summary>The figures for each round</summary>{details}</details>"
    )


def _plots(figures: Iterable[str], methods: Sequence[str]) -> str:
    colours = plots.colours(methods)
    key = "".join(f'<span><i style="background: {colours[name]}"></i>{name}</span>' for name in colours)
    return f'<div class="plots">{"".join(figures)}</div><div class="key">{key}</div>'
