"""Which of a roster's columns holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.text import searchable

_HEADERS = {  # In order of preference, and spelt as `_word` leaves them.
    "first": "firstname firstnames givenname givennames forename forenames first studentfirstname "
    "legalfirstname preferredfirstname vorname vornamen rufname prenom",
    "last": "lastname surname familyname last studentlastname legallastname legalsurname nachname "
    "familienname zuname nom nomdefamille apellido apellidos",
    "name": "fullname studentname studentsname studentfullname learnername pupilname nameofstudent name "
    "names firstnamelastname firstnamesurname lastnamefirstname surnamefirstname firstandlastname "
    "vollstandigername vornamenachname nachnamevorname namevorname vorundnachname schulername namen "
    "student students learner learners pupil pupils participant participants schuler schulerin "
    "schulerinnen teilnehmer teilnehmerin teilnehmerinnen sortablename displayname nombre 姓名",
    "login": "username loginid sisloginid login loginname anmeldename benutzername nutzername kennung",
    "number": "sisuserid sisid userid idnumber studentid studentnumber studentno matrikelnummer matrikelnr "
    "idnummer schulerid canvasuserid id 学号",
    "mail": "email emailaddress mail studentemail emailadresse",
    "group": "group groupname group1 team teamname groups gruppe gruppenname gruppen",
    "role": "role roles role1 rolle rollen declaredusertype usertype",
    "type": "type1",
    "status": "status",
    "gone": "deleted suspended",
    "unused": "password passwort kennwort section sections class klasse course course1 grade url title",
}
HEADERS = {part: words.split() for part, words in _HEADERS.items()}
_PARTS = {word: part for part, words in HEADERS.items() for word in words}
_NAMING = ("first", "last", "name", "login")
_LOOKED_AT = 50


def remark(row: int, text: str) -> str:
    return _("Row %(number)d: %(remark)s") % {"number": row, "remark": text}


class Row(NamedTuple):
    number: int
    cells: list[str]

    def fault(self, problem: str) -> ValidationError:
        return ValidationError(remark(self.number, problem))


@dataclass(frozen=True)
class Columns:
    at: dict[str, list[int]]
    header: Row | None = None

    def cell(self, row: Row, part: str) -> str:
        """From the most preferred of this part's columns that is filled."""
        cells = (row.cells[at] for at in self.at.get(part, []) if at < len(row.cells))
        return next(filter(None, cells), "")

    @property
    def lists_groups(self) -> bool:
        """Under Moodle's header, commas separate several groups."""
        return bool(self.header and _word(self.cell(self.header, "group")) in ("groups", "gruppen"))


def _word(cell: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", searchable(cell[:60]))


def strength(cells: Sequence[str]) -> int:
    """How many different known columns the row names."""
    return 0 if any("@" in cell for cell in cells) else len(_PARTS.keys() & map(_word, cells))


def is_only_headers(row: Row) -> bool:
    return all(_word(cell) in _PARTS for cell in row.cells if cell)


def find_header(rows: Sequence[Row]) -> Row | None:
    top = rows[:_LOOKED_AT]
    named = [row for row in top if strength(row.cells) > 1 or _heads_names(row, top)]
    named = named or [row for row in top[:1] if is_only_headers(row)]
    return max(named, key=lambda row: (strength(row.cells), sum(map(bool, row.cells))), default=None)


def _heads_names(row: Row, rows: Sequence[Row]) -> bool:
    """One known word may also be somebody's role or surname, as "Student" is."""
    if not strength(row.cells):
        return False
    at, word = next((at, cell) for at, cell in enumerate(row.cells) if _word(cell) in _PARTS)
    recurs = any(other.cells[at : at + 1] == [word] and other.cells != row.cells for other in rows)
    width = sum(map(bool, row.cells))
    alike_above = sum(other.number < row.number and sum(map(bool, other.cells)) >= width for other in rows)
    return _PARTS[_word(word)] in _NAMING and not recurs and alike_above <= 3


def by_header(header: Row, body: Sequence[Row]) -> Columns:
    words = list(map(_word, header.cells))
    at = {part: [words.index(word) for word in known if word in words] for part, known in HEADERS.items()}
    if not any(at[part] for part in _NAMING):
        message = _("Row %d is a header without a column of names. Head one “Name”.")
        raise ValidationError(message % header.number)
    for first in (at[part][0] for part in _NAMING if at[part]):
        if words.count(words[first]) > 1:
            message = _("Several columns are headed “%s”. Keep one, with a row for each person.")
            raise header.fault(message % header.cells[first])
    if "name" in words and bool(at["first"]) != bool(at["last"]):  # As in "Name, Vorname".
        at["last" if at["first"] else "first"] = [words.index("name")]
    # Numbers that start at 1 count the rows, and say nothing of who is in them.
    at["number"] = [n for n in at["number"] if not any(row.cells[n : n + 1] == ["1"] for row in body)]
    return Columns(at, header)


def by_content(rows: Sequence[Row]) -> Columns:
    """Without a header, only one column of words, or first and last names side by side, are plain."""
    filled = [[row.cells[at] for row in rows if any(row.cells[at : at + 1])] for at in range(_width(rows))]
    mail = [at for at, cells in enumerate(filled) if _mostly(r"^\S+@\S+$", cells)]
    words = [at for at, cells in enumerate(filled) if at not in mail and _mostly(r"[^\W\d]", cells)]
    if len(words) > 1:
        words = [at for at in words if not _mostly(r"\d", filled[at])]
    if len(words) == 1:
        return Columns({"name": words, "mail": mail})
    if len(words) == 2 and not _mostly(" ", filled[words[0]]):
        return Columns({"first": words[:1], "last": words[1:], "mail": mail})
    fullest = max(rows, key=lambda row: sum(map(bool, row.cells)))
    raise fullest.fault(
        _(
            "It is not clear where the names are. Put one name on each line, or add a first row that "
            "heads the columns, such as “Name” and “Group”, or “First name” and “Last name”."
        )
    )


def _width(rows: Sequence[Row]) -> int:
    return max(len(row.cells) for row in rows)


def _mostly(pattern: str, cells: Sequence[str]) -> bool:
    return 2 * sum(bool(re.search(pattern, cell)) for cell in cells) > len(cells)
