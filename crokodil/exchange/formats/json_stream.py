"""Reading a JSON object a value at a time, so that a file need not fit into memory."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

_CHUNK = 1 << 20
_SPACE = re.compile(r"[ \t\r\n]*")
_LONGEST_TOKEN = 20  # A value that fails so near the end of what was read may only be cut short.
_DECODER = json.JSONDecoder()


class JsonStream:
    def __init__(self, file: IO[bytes], *, longest: int, check_size: Callable[[int], None]) -> None:
        """`longest` is how many characters a single value may take. `check_size` is told the bytes read."""
        self._file, self._longest, self._check_size = file, longest, check_size
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(file.read(4)))()
        self._text, self._at, self._lines_before = "", 0, 0
        file.seek(0)

    def members(self) -> Iterator[str]:
        """Give the keys of the file's object. Read each one's value before asking for the next."""
        for _member in self._between("{", "}"):
            if not isinstance(key := self.value(), str):
                raise self._invalid("Expecting a key", self._at)
            self._take(":")
            yield key
        if self._peek():
            raise self._invalid("Extra data", self._at)

    @property
    def is_at_list(self) -> bool:
        return self._peek() == "["

    def items(self) -> Iterator[Any]:
        return (self.value() for _item in self._between("[", "]"))

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if not (is_open and self._read_on()):
                    raise self._invalid(error.msg, error.pos) from None
            except (ValueError, RecursionError) as error:
                raise self._invalid(str(error), self._at) from None
            else:
                is_number = isinstance(value, int | float)
                if not (is_number and self._is_near_end(end) and self._read_on()):
                    self._at = end
                    return value

    def _between(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self._peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, marks: str) -> str:
        if not (mark := self._peek()) or mark not in marks:
            raise self._invalid(f"Expecting {' or '.join(map(repr, marks))}", self._at)
        self._at += 1
        return mark

    def _peek(self) -> str:
        """The next character that is no space. Empty at the end of the file."""
        while True:
            self._at = space.end() if (space := _SPACE.match(self._text, self._at)) else self._at
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _is_near_end(self, at: int) -> bool:
        return at > len(self._text) - _LONGEST_TOKEN

    def _read_on(self) -> bool:
        """Read half as much again as is waiting, so that a long value is tried only a few times."""
        waiting = len(self._text) - self._at
        if waiting > self._longest:
            raise ValidationError(_("The file is damaged, or too complex to read."))
        chunk = self._file.read(max(_CHUNK, waiting // 2))
        self._check_size(self._file.tell())
        try:
            more = self._decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            line = self._line(len(self._text)) + error.object.count(b"\n", 0, error.start)
            raise ValidationError(_("Line %d is not UTF-8. Save the file as UTF-8.") % line) from None
        if chunk:
            self._lines_before = self._line(self._at) - 1
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(chunk)

    def _line(self, at: int) -> int:
        return self._lines_before + self._text.count("\n", 0, at) + 1

    def _invalid(self, cause: str, at: int) -> ValidationError:
        return ValidationError(_("This is not valid JSON: %s.") % f"{cause}: line {self._line(at)}")
