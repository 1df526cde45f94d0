"""The frame and the tables of a report: one HTML page that loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape

from recommender.evaluation.tables import Table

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


def frame(title: str, parts: Iterable[str], style: str = "") -> str:
    head = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<link rel="icon" href="data:,"><title>{title}</title><style>{_STYLE}{style}</style></head>',
        f"<body><main><h1>{title}</h1>",
    ]
    return "\n".join([*head, *parts, "</main></body></html>\n"])


def table_html(table: Table) -> str:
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
