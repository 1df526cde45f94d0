"""Findings as one HTML page that loads nothing. Of the data, it names only the subjects."""

from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from recommender.evaluation.page import frame, table_html
from recommender.evaluation.texts import plots, tables
from recommender.evaluation.texts.measures import Findings
from recommender.evaluation.texts.representations import Representation
from recommender.evaluation.texts.studies import Study

_STYLE = """
h3 { margin: 2rem 0 0 }
.plots { margin-top: .5rem }
.key b { margin-right: .25rem; font-weight: 400 }
@media (max-width: 40rem) { tbody th { min-width: 9rem; white-space: normal } }
"""
_HOW_TO_READ = (
    "A heat map has a row and a column for each text, ordered by subject, course and chapter, and is darker "
    "where two are alike. Dark blocks on the diagonal alone mean that the subjects are told apart. "
    "A t\u2011SNE map puts like texts close together; its long distances mean little."
)


def render(
    results: Sequence[Findings], notes: Sequence[str], seed: int, progress: Callable[[str], None]
) -> str:
    """The first study is also pictured."""
    parts = [f"<p>{'<br>'.join(map(escape, notes))}</p>", *map(_section, results)]
    study, rows = results[0].study, results[0].rows
    parts.append(f"<h2>Pictures</h2><p>{study.title}. {_HOW_TO_READ}</p>")
    for representation in (row.representation for row in rows if row.representation.pictured):
        progress(f"Drawing {representation.name}")
        parts.append(_pictures(study, representation, seed))
    return frame("Evaluation of text vectors", parts, _STYLE)


def _section(findings: Findings) -> str:
    heading = f"<h2>{findings.study.title}</h2><p>{tables.introduction(findings)}</p>"
    return heading + table_html(tables.scores(findings))


def _pictures(study: Study, representation: Representation, seed: int) -> str:
    name, cosines = representation.name, representation.space(np.arange(len(study.samples))).cosines
    figures = plots.heat_map(study, cosines, name) + plots.tsne_map(study, cosines, name, seed)
    return f'<h3>{name}</h3><div class="plots">{figures}</div><div class="key">{_key(study)}</div>'


def _key(study: Study) -> str:
    entries = []
    for label, subject in enumerate(study.subjects):
        colour, _, shape, _ = plots.symbol(label)
        mark = f'<b aria-hidden="true" style="color: {colour}">{shape}</b>'
        entries.append(f"<span>{mark}{label + 1} {escape(subject)}</span>")
    return "".join(entries)
