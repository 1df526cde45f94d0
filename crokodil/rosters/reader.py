"""The people in a roster, with a remark on whatever was left out or had to be guessed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import regex
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group
from crokodil.core.isolation import Limits
from crokodil.core.text import caseless, one_line, searchable
from crokodil.exchange.reading import sandbox
from crokodil.rosters import captions, columns, names, tables
from crokodil.rosters.columns import Columns, Row, remark

LIMITS = Limits(seconds=30, memory=1 << 30)

_STAFF = re.compile(
    r"teach|instructor|lecturer|professor|tutor|assistant|\bta\b|manager|admin|designer|observer|staff"
    r"|creator|lehr|trainer|dozent"
)
_MOODLE_STAFF_TYPES = ("2", "3")
_GONE = ("deleted", "suspended", "inactive", "inaktiv", "gesperrt")
_NO_GROUP = ("no groups", "no group", "keine gruppen", "keine gruppe", "none", "n/a", "-", "–")
_CANVAS_TEST_STUDENTS = ("test student", "testteilnehmer", "teststudent")
_CANVAS_POINTS = ("points possible", "mogliche punkte")
_NO_NAME = re.compile(r"[<>{}=|\\]|//|(?<!\S)(\S++\s++){8}")
# What other encodings look like when they are read as Windows-1252.
_GARBLED = regex.compile(
    r"[\xa1-\xb3\xb5-\xbf×÷ƒ„…™€†‡‰›\u02c6\u02dc\u201a\u2039]|[À-ÿ]{4}|\p{L}[À-ÞŠŒŽŸ]\p{Ll}"
)
_DAMAGED = re.compile("\ufffd|[ÃÅ][\xa1-\xbf]")


class Person(NamedTuple):
    row: int
    name: str
    login: str = ""
    number: str = ""
    mail: str = ""
    group: str = ""


@dataclass
class Roster:
    people: list[Person] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def read_file(content: bytes) -> Roster:
    """Read it in a child process, since a small workbook can take any time and memory."""
    lines = sandbox.lines(partial(_read_here, content), size=len(content), limits=LIMITS)
    [(people, remarks)] = map(json.loads, lines)
    return Roster([Person(*person) for person in people], remarks)


def _read_here(content: bytes) -> Iterator[bytes]:
    roster = parse_file(content)
    yield json.dumps([roster.people, roster.remarks]).encode() + b"\n"


def parse_file(content: bytes) -> Roster:
    roster = _read(tables.file_rows(content))
    if tables.is_legacy(content):
        _refuse_garbled(roster, _GARBLED)
        if not all((person.name + person.group).isascii() for person in roster.people):
            roster.remarks.append(
                _("The file is not UTF-8, and was read as Western European. Check the accents.")
            )
    return roster


def read_text(text: str) -> Roster:
    return _read(tables.text_rows(text))


def _refuse_garbled(roster: Roster, pattern: re.Pattern[str]) -> None:
    for person in roster.people:
        if pattern.search(person.name):
            message = _("“%s” has garbled letters. Paste the names, or save the file as .xlsx or in UTF-8.")
            raise ValidationError(remark(person.row, message % person.name))


def _read(rows: list[Row]) -> Roster:
    roster = Roster()
    header = columns.find_header(rows)
    body = [row for row in rows if not header or row.number > header.number]
    notes = captions.among(body, has_header=bool(header))
    body = [row for row in body if row.number not in notes]
    for number, row in notes.items():
        roster.remarks.append(remark(number, _("“%s” is not a name, and was left out.") % _shown(row)))
    if header and (above := [row for row in rows if row.number < header.number]):
        roster.remarks.insert(0, _("What is above the header was left out: “%s”.") % _shown(*above))
    if body:
        layout = columns.by_header(header, body) if header else _guess(body, roster)
        _add_people(roster, body, layout)
    if not roster.people:
        raise ValidationError([_("There are no learners’ names in this."), *roster.remarks[:3]])
    if len(roster.people) > tables.MAX_PEOPLE:
        raise tables.too_many()
    _refuse_garbled(roster, _DAMAGED)
    return roster


def _shown(*rows: Row) -> str:
    """Only the first cell of each, since another may be a password."""
    return names.ADDRESS.sub("…", " / ".join(next(filter(None, row.cells)) for row in rows))[:80]


def _guess(rows: list[Row], roster: Roster) -> Columns:
    layout = columns.by_content(rows)
    found = [_name(row, layout) for row in rows]
    odd = [row for row, name in zip(rows, found, strict=True) if _NO_NAME.search(name)]
    if 2 * len(odd) > len(found):
        raise odd[0].fault(_("This does not look like a list of names. If it is one, head it “Name”."))
    if any(sum(map(bool, row.cells)) > 1 or "," in row.cells[0].strip(",") for row in rows):
        message = _("There is no header, so only names were read, the first as “%s”.")
        roster.remarks.append(message % found[0])
    if captions.stands_apart(rows):
        message = _("“%s” was read as a name. If it is a title, undo this and leave it out.")
        roster.remarks.append(remark(rows[0].number, message % found[0]))
    return layout


def _add_people(roster: Roster, rows: list[Row], layout: Columns) -> None:
    seen: dict[tuple[str, ...], int] = {}
    for row in rows:
        if _is_furniture(row, layout):
            continue
        person = _person(row, layout)
        key = tuple(map(caseless, (person.name, person.login, person.number, person.mail)))
        if reason := _reason_to_leave_out(person, row, layout):
            roster.remarks.append(remark(row.number, reason))
            continue
        if key in seen and any(key[1:]):
            roster.remarks.append(remark(row.number, _("It repeats row %d, and was left out.") % seen[key]))
            continue
        seen[key] = row.number
        if person.group != layout.cell(row, "group") and person.group:
            message = _("A learner can be in one group, so %(name)s is in “%(group)s”.")
            roster.remarks.append(remark(row.number, message % person._asdict()))
        roster.people.append(person)


def _is_furniture(row: Row, layout: Columns) -> bool:
    """A header that comes again, and the rows that Canvas puts below its own."""
    if not layout.header:
        return False
    is_unnamed = not any(
        layout.cell(row, part) for part in ("name", "first", "last", "login", "number", "mail")
    )
    is_posting = is_unnamed and any(re.search("muted|posting", cell.lower()) for cell in row.cells)
    is_header = row.cells == layout.header.cells or columns.is_only_headers(row)
    return is_header or is_posting or searchable(layout.cell(row, "name") or row.cells[0]) in _CANVAS_POINTS


def _name(row: Row, layout: Columns) -> str:
    first, last, whole = (names.bare(layout.cell(row, part)) for part in ("first", "last", "name"))
    in_parts, whole = one_line(f"{first} {last}"), names.first_name_first(whole)
    if " " in whole and whole in (first, last) and {first, last} - {whole} <= set(whole.split()):
        return whole  # Beside "First name", "Name" was the whole name after all.
    return in_parts if first and last else whole or in_parts


def _person(row: Row, layout: Columns) -> Person:
    login, mail, group = (layout.cell(row, part) for part in ("login", "mail", "group"))
    if "@" in login:
        login, mail = "", mail or login
    if layout.lists_groups:
        group = group.partition(",")[0].strip()
    group = "" if group.lower() in _NO_GROUP else group
    return Person(row.number, _name(row, layout) or login, login, layout.cell(row, "number"), mail, group)


def _reason_to_leave_out(person: Person, row: Row, layout: Columns) -> str:
    role, name = layout.cell(row, "role"), person.name
    if layout.header and len(layout.header.cells) > 1 and any(row.cells[len(layout.header.cells) :]):
        return _("It has more cells than the header, and was left out. Is a comma missing its quotes?")
    if not re.search(r"[^\W\d_]", name) and name != (person.login or None):
        return _("It has no name, and was left out.")
    if len(name) > names.MAX_NAME or len(person.group) > Group.MAX_NAME:
        message = _("It was left out: a name can have %(name)d characters, and a group’s %(group)d.")
        return message % {"name": names.MAX_NAME, "group": Group.MAX_NAME}
    if _STAFF.search(role.lower()) or layout.cell(row, "type") in _MOODLE_STAFF_TYPES:
        return _("%s is not listed as a learner, and was left out.") % name
    if layout.cell(row, "status").lower() in _GONE or layout.cell(row, "gone") == "1":
        return _("%s is listed as deleted or suspended, and was left out.") % name
    if name.lower() in _CANVAS_TEST_STUDENTS and (
        person.number or re.fullmatch("[0-9a-f]{40}", person.login)
    ):
        return _("Canvas’s test student was left out.")
    return ""
