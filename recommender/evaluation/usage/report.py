"""Findings as one HTML page that loads nothing. It holds figures only: no name from the data."""

from recommender.evaluation.page import frame, table_html
from recommender.evaluation.plots import as_svg, canvas
from recommender.evaluation.tables import Table
from recommender.evaluation.usage.experiments import Findings
from recommender.evaluation.usage.tables import Section, sections
from recommender.usage.similarities import DEFAULT


def render(findings: Findings, seed: int) -> str:
    found = list(enumerate(sections(findings), 1))
    links = "".join(f'<a href="#part-{number}">{section.title}</a>' for number, section in found)
    parts = [f"<p>Seed {seed}.</p>", f"<nav>{links}</nav>", *(_section(*each) for each in found)]
    return frame("Relations from usage", parts)


def _section(number: int, section: Section) -> str:
    heading = f'<h2 id="part-{number}">{section.title}</h2><p>{section.introduction}</p>'
    if section.table is None:
        return heading
    bars = _bars(section.table, section.plotted)
    return f'{heading}<div class="plots">{table_html(section.table)}{bars}</div>'


def _bars(table: Table, column: str) -> str:
    cells = {row[0]: row[table.header.index(column)] for row in reversed(table.rows)}
    if not (values := {name: float(cell) for name, cell in cells.items() if cell != "n/a"}):
        return ""
    figure, axes = canvas(0.8 + 0.3 * len(values))
    colours = ["#17603f" if name == DEFAULT else "#8c8c8c" for name in values]
    axes.barh(list(values), list(values.values()), height=0.6, color=colours)
    axes.set_xlabel(column)
    return as_svg(figure, f"{column} by method")
