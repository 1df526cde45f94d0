"""Changes that leave a file's syntax whole more often than libFuzzer's own do."""

import random
import re
from collections.abc import Iterable

_PIECES = [
    re.compile(pattern)
    for pattern in (
        rb"\w+",
        rb"\d+",
        rb"\d{4}-\d\d-\d\d[\dTZ:+.-]*",
        rb'(?<=")[^"\n]*(?=")',
        rb"(?<=>)[^<>]+(?=<)",
        rb"[^,;\t\n{}]+",
        rb'(?<=": )("[^"]*"|\[[^][]*\]|\{[^{}]*\}|\w+)',
        rb"[^\w\s]",
        rb".*\n",
    )
]
_CHARACTERS = "\0\t\r\n \x1b\x1f\x85\xa0\xad²ßİ٣\u0301\u200b\u2028\u202e\ufeff\ufdfa\uffff\uff0f℀細😀"
_ESCAPES = (
    r"\u0000 \ud800 \\ \" &#0; &#xD800; &#1114112; &amp; %00 %ff %25 %2e%2e %23 %26 %20 _x0000_ _xD800_"
)
_NUMBERS = "0 -1 00 60 99999 2147483648 9999999999 99999999999 9223372036854775808 1e999 NaN 0.5"
_TIMES = (
    "0001-01-01T00:00:00Z 0001-01-01T00:00:00+23:59 9999-12-31T23:59:59Z 9999-12-31T23:59:59-23:59 "
    "1970-01-01T00:00:00+14:00 2024-02-30 29/02/23 2024-W01-1 24:00 +99:99"
)
_SYNTAX = (
    'null true [] {} [[]] [null] "" \' " , ; | < > ( ) [ ] { } \\ / // .. . : @ # ? & = * - + ~ ^ $ % _ '
    "javascript: http:// https://[::1] www. xn-- :80 :443 utm_id= person: OR "
    "<p> <dl> </dl> <![CDATA[ <!-- \\frac \\href"
)
_ODD = [
    *(text.encode() for text in (*_CHARACTERS, *f"{_ESCAPES} {_NUMBERS} {_TIMES} {_SYNTAX}".split())),
    *(b"", b"\xff", b"\xed\xa0\x80", b"9" * 400, b"9" * 4400, b"x" * 301, "\ufdfa".encode() * 140),
]


def with_odd_value(data: bytes, chance: random.Random) -> bytes:
    """With a word, a value or a line replaced by, or put beside, an odd one or another of its kind."""
    pieces = list(chance.choice(_PIECES).finditer(data))
    if not pieces:
        return data + chance.choice(_ODD)
    start, end = chance.choice(pieces).span()
    start, end = chance.choice([(start, end), (start, end), (start, start), (end, end)])
    return (
        data[:start]
        + (chance.choice(_ODD) if chance.random() < 0.8 else chance.choice(pieces)[0])
        + data[end:]
    )


def stretched(data: bytes, chance: random.Random, sizes: Iterable[int]) -> list[bytes]:
    """With a short part of it repeated, so as to add each of these numbers of bytes."""
    at = chance.choice([0, len(data), *(chance.randint(0, len(data)) for _draw in range(8))])
    part = chance.choice([data[at : at + chance.choice([1, 1, 2, 4, 12, 40])], chance.choice(_ODD)]) or b" "
    return [data[:at] + part * (size // len(part)) + data[at:] for size in sizes]
