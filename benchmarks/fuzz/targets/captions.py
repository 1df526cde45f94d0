"""Captions are read, though not in a child process, and put on a post."""

from django.core.exceptions import ValidationError
from webvtt.errors import MalformedCaptionError, MalformedFileError

from benchmarks.fuzz.contract import Target, require, require_storable
from benchmarks.fuzz.world import World
from crokodil.enrichment import findings
from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers import captions, recognition
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.tidying import tidy
from crokodil.library.posts import changing


def read(data: bytes) -> Document | None:
    source = Source(data, "lesson.vtt")
    if recognition.recognise(source) != recognition.CAPTIONS:
        return None
    document = tidy(captions.read(source))
    require_storable(document)
    require(0 <= document.minutes < 2**31, "The running time is out of range.", document.minutes)
    return document


def store(world: World, document: Document) -> None:
    with changing(world.posts[0], by_owner=False) as change:
        findings.take_file(change, document)


# The child process reports the library's errors as damage.
TARGET = Target(read, store, (ValidationError, MalformedCaptionError, MalformedFileError))
