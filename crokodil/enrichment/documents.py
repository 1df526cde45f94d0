"""What reading a page or a file gives."""

from dataclasses import dataclass

MAX_TEXT = 1_000_000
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
