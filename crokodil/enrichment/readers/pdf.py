"""PDF files."""

import re
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby, takewhile
from statistics import median

import pypdfium2 as pdfium
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.tidying import whole_parts
from crokodil.enrichment.readers.titles import best_title

_TITLE_WITHIN = 3000
_TITLE_LINES = 3
_SECONDS = 40  # Then it gives the pages that it has, before its time is up and it gives none.
_STAMP = 40  # Characters. A scan may have so many on a page, such as its number and the scanner's name.


def read(source: Source) -> Document:
    with closing(_open(source.content)) as pdf:
        title = best_title(_metadata(pdf, "Title"), _heading(pdf), name=source.name)
        deadline = time.monotonic() + _SECONDS
        texts = whole_parts(takewhile(lambda _text: time.monotonic() < deadline, _pages(pdf)))
        pictures = {number for number, text in enumerate(texts) if _is_picture(pdf, number, text)}
        has_text = any(text for number, text in enumerate(texts) if number not in pictures)
        return Document(
            "pdf",
            title,
            _metadata(pdf, "Subject"),
            "\n\n".join(texts),
            parts=len(pdf),
            is_cut=len(texts) < len(pdf),
            whole_parts=len(texts),
            pictures=len(pictures),
            is_scan=bool(pictures) and not has_text,
        )


def _open(content: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ValidationError(_("The file is locked with a password."), code="locked") from None
        raise


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    with suppress(UnicodeDecodeError):
        return str(pdf.get_metadata_value(key))
    return ""


def _pages(pdf: pdfium.PdfDocument) -> Iterator[str]:
    for page in pdf:
        with closing(page):
            text = page.get_textpage().get_text_range()
        yield text


def _is_picture(pdf: pdfium.PdfDocument, number: int, text: str) -> bool:
    """Whether the page shows an image and no text, or one that nearly fills it and only a stamp."""
    if len(text) > _STAMP:
        return False
    with closing(pdf[number]) as page:
        bounds = [image.get_bounds() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        return bool(covered > 0.7 * page.get_width() * page.get_height() if text else bounds)


def _heading(pdf: pdfium.PdfDocument) -> str:
    """The largest type on the first page, since its first line may be a running head."""
    with closing(pdf[0]) as page:
        lines = list(_lines(page.get_textpage()))
    if not lines:
        return ""
    heights = [height for height, _text in lines]
    largest = max(heights)
    heading = [
        text for _height, text in takewhile(lambda li: li[0] == largest, lines[heights.index(largest) :])
    ]
    return " ".join(heading) if len(heading) <= _TITLE_LINES and min(heights) < largest else heading[0]


def _lines(page: pdfium.PdfTextPage) -> Iterator[tuple[int, str]]:
    """Each line that holds a word, with its height in points."""
    count = min(page.count_chars(), _TITLE_WITHIN)
    characters = [chr(min(pdfium.raw.FPDFText_GetUnicode(page, index), 0x10FFFF)) for index in range(count)]
    for _is_break, group in groupby(range(count), lambda index: characters[index] in "\r\n"):
        indexes = list(group)
        text = "".join(characters[index] for index in indexes)
        if re.search(r"[^\W\d]{2}", text):
            boxes = (page.get_charbox(index, loose=True) for index in indexes if characters[index].isalnum())
            yield round(median([top - bottom for _left, bottom, _right, top in boxes] or [0])), text
