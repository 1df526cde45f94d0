"""PowerPoint's .pptx files."""

import io
from collections.abc import Iterable, Iterator

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.tidying import whole_parts
from crokodil.enrichment.readers.titles import best_title

_MARGINS = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER)


def read(source: Source) -> Document:
    deck = Presentation(io.BytesIO(source.content))
    slides = [list(filter(str.strip, _slide_texts(slide))) for slide in deck.slides]
    heading = slides[0][:1] if slides else []
    title = best_title(deck.core_properties.title, *heading, name=source.name)
    kept = whole_parts("\n".join(texts) for texts in slides)
    return Document(
        "slides",
        title,
        deck.core_properties.subject,
        "\n\n".join(kept),
        parts=len(slides),
        is_cut=len(kept) < len(slides),
        whole_parts=len(kept),
    )


def _slide_texts(slide: Slide) -> Iterator[str]:
    title = slide.shapes.title
    yield from _texts(sorted(slide.shapes, key=lambda shape: shape != title))
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
        yield notes.text


def _texts(shapes: Iterable[BaseShape]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _texts(shape.shapes)
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            yield from (" ".join(cell.text for cell in row.cells) for row in shape.table.rows)
        elif isinstance(shape, Shape) and not _is_margin(shape):
            yield shape.text


def _is_margin(shape: Shape) -> bool:
    return shape.is_placeholder and shape.placeholder_format.type in _MARGINS
