"""Word's .docx files."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.oxml.ns import qn

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.titles import best_title

# `paragraphs` would miss tables, text boxes, form fields and tracked insertions.
# A fallback repeats a text box for older programs.
_RUNS = ".//w:p//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
_HEADING_WITHIN = 30


def read(source: Source) -> Document:
    file = docx.Document(io.BytesIO(source.content))
    paragraphs = list(_paragraphs(file))
    styles = _heading_styles(file)
    headings = (text for paragraph, text in paragraphs[:_HEADING_WITHIN] if paragraph.style in styles)
    title = best_title(file.core_properties.title, *headings, name=source.name)
    text = "\n\n".join(text for _paragraph, text in paragraphs)
    return Document("document", title, file.core_properties.subject, text)


def _paragraphs(file: WordFile) -> Iterator[tuple[Any, str]]:
    runs = file.element.body.xpath(_RUNS)
    for paragraph, own in groupby(runs, lambda run: next(run.iterancestors(qn("w:p")))):
        yield paragraph, "".join(run.text for run in own)


def _heading_styles(file: WordFile) -> set[str]:
    """Word translates the ids of its styles, but stores their names in English."""
    return {s.style_id for s in file.styles if (s.name or "").lower().startswith(("title", "heading"))}
