"""What reading a page or a file gives."""

from dataclasses import dataclass

MAX_TEXT = 5_000_000
MAX_TITLE = 300
MAX_DESCRIPTION = 1_000


@dataclass(frozen=True)
class Document:
    """Its strings are plain text in NFC, with no control character but the line breaks in `text`."""

    kind: str
    """One of page, pdf, video, audio, image, slides, document and captions."""
    title: str = ""
    description: str = ""
    text: str = ""
    language: str = ""
    """A lower-case ISO 639 code, or empty when unsure."""
    minutes: int = 0
    """The reading time, or the running time of captions."""
    parts: int = 0
    """Pages, slides or cues."""
    cues: tuple[tuple[int, float], ...] = ()
    """Where each cue starts: in `text`, and in seconds."""
    is_cut: bool = False
    """Whether `text` ends before the page or file does."""
    whole_parts: int = 0
    """How many pages or slides `text` holds whole."""
    pictures: int = 0
    """How many of those pages are a picture without text."""
    is_scan: bool = False
    """Whether no other page has text."""
