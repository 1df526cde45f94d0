"""Results as one HTML page that loads nothing. It holds figures only: no title, tag or name from the data."""

from collections.abc import Iterable, Sequence
from html import escape

from recommender.evaluation import plots, tables
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.protocols import PROTOCOLS, Result, Settings, Simulations
from recommender.evaluation.trials import Comparison

_STYLE = """
body { margin: 0 auto; padding: 1rem; max-width: 64rem; color: #1c2321; background: #fff;
  font: 1rem/1.5 system-ui, sans-serif }
h2 { margin: 2.5rem 0 .25rem; padding-top: 1rem; border-top: 1px solid #d5dbd8 }
p { max-width: 46rem }
a { color: #17603f }
nav, .key { display: flex; flex-wrap: wrap; gap: .25rem 1rem }
.key { font-size: .875rem }
.key i { display: inline-block; width: 1rem; height: .3rem; margin-right: .35rem; vertical-align: middle }
.plots { display: grid; gap: 1rem; margin: 1.5rem 0 .5rem;
  grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)) }
svg { width: 100%; max-width: 30rem; height: auto }
figure { margin: 1.5rem 0 }
figcaption, summary { font-weight: 600; font-size: .9rem }
summary { margin-top: 1.5rem; cursor: pointer }
.scroll { overflow-x: auto; background: linear-gradient(#fff, #fff) right / 1rem 100% no-repeat local,
  linear-gradient(to left, #0004, #0000) right / 1rem 100% no-repeat }
table { border-spacing: 0; font-size: .875rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #e6eae8; text-align: right; white-space: nowrap }
tr > :first-child { position: sticky; left: 0; padding-left: 0; background: #fff; text-align: left }
tbody th { font-weight: 400 }
.win { background: #d9f0e2 }
.loss { background: #fae3dc }
"""
_CELL_CLASSES = {"+ ": ' class="win"', "- ": ' class="loss"'}


def render(results: Sequence[Result], data: Folksonomy, settings: Settings) -> str:
    links = (f'<a href="#{name}">{PROTOCOLS[name].title}</a>' for name, _ in results)
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<link rel="icon" href="data:,"><title>Evaluation</title><style>{_STYLE}</style></head>',
        f"<body><main><h1>Evaluation</h1><p>{_extent(data)} Seed {settings.seed}.</p>",
        f"<nav>{''.join(links)}</nav>",
        _leak(results),
        *(_section(result, settings) for result in results),
        "</main></body></html>\n",
    ]
    return "\n".join(parts)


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
    return f"<h2>LeavePostOut: literal and strict</h2><p>{tables.WHY_THEY_DIFFER}</p>{_table(table)}"


def _section(result: Result, settings: Settings) -> str:
    name, outcome = result
    heading = f'<h2 id="{name}">{PROTOCOLS[name].title}</h2><p>{tables.introduction(result, settings)}</p>'
    if isinstance(outcome, Comparison):
        return heading + _comparison(outcome, "activity" if name == "activity-split" else "user")
    return heading if isinstance(outcome, str) else heading + _rounds(outcome)


def _comparison(comparison: Comparison, owner: str) -> str:
    figures = [plots.violins(comparison, owner), plots.precision_curves(comparison)]
    matrix = _table(tables.significance(comparison)) if comparison.verdicts else ""
    return _table(tables.measures(comparison)) + _plots(figures, comparison.methods) + matrix


def _rounds(simulations: Simulations) -> str:
    figures = [plots.round_curves(simulations, *measure) for measure in tables.ROUND_MEASURES.items()]
    details = "".join(map(_table, tables.rounds(simulations)))
    return (
        _table(tables.gains(simulations))
        + _plots(figures, list(simulations))
        + f"<details><summary>The figures for each round</summary>{details}</details>"
    )


def _plots(figures: Iterable[str], methods: Sequence[str]) -> str:
    colours = plots.colours(methods)
    key = "".join(f'<span><i style="background: {colours[name]}"></i>{name}</span>' for name in colours)
    return f'<div class="plots">{"".join(figures)}</div><div class="key">{key}</div>'


def _table(table: tables.Table) -> str:
    caption = escape(table.caption)
    header = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in table.header)
    return (
        f'<figure><figcaption>{caption}</figcaption><div class="scroll" tabindex="0">'
        f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(map(_row, table.rows))}</tbody></table>"
        "</div></figure>"
    )


def _row(row: Sequence[str]) -> str:
    cells = (f"<td{_CELL_CLASSES.get(cell[:2], '')}>{escape(cell)}</td>" for cell in row[1:])
    return f'<tr><th scope="row">{escape(row[0])}</th>{"".join(cells)}</tr>'
