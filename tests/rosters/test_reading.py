import io

import pytest
from django.core.exceptions import ValidationError
from openpyxl import Workbook

from crokodil.rosters.names import username_for
from crokodil.rosters.reader import read_file, read_text
from crokodil.rosters.tables import MAX_BYTES, MAX_PEOPLE
from tests.timing import quickly

BOTH = ["Anna Müller", "Ben Ito"]
GRADEBOOK = f"""Student,ID,SIS User ID,SIS Login ID,Section,Quiz (55)
,,,,,Muted
    Points Possible,,,,,10.00
"Müller, Anna",101,9001,amueller,9b,8.5
"Ito, Ben",102,9002,ben@example.edu,9b,7
"Student, Test",199,,{"0a" * 20},9b,
"""


def names(roster):
    return [person.name for person in roster.people]


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        GRADEBOOK,
        "username,password,firstname,lastname,email\nam,x,Anna,Müller,a@e.org\nbi,y,Ben,Ito,b@e.org",
        '"First name","Last name","Email address",Groups\nAnna,Müller,a@e.org,\nBen,Ito,b@e.org,',
        'name,canvas_user_id,user_id,login_id,group_name\n"Müller, Anna",7,,am,A\nBen Ito,8,,bi,',
        "user_id,login_id,first_name,last_name,full_name,status\n7,am,Anna,Müller,,active\n"
        "8,bi,,,Ben Ito,active\n9,cy,Cy,Young,,deleted",
        "Klassenliste 9b;;\n;;\nNr.;Name;Vorname\n1;Müller;Anna\n;;\n2;Ito;Ben\nGesamt;2;",
        "Name,First name\nAnna Müller,Anna\nBen Ito,Ben",
        "sep=;\nName;Group\nMüller, Anna;A\nIto, Ben;B",
        "Teacher,Ms Hart\nStudent name,Seat\nAnna Müller,3\nBen Ito,4",
        "Name\nMüller, Anna\nIto, Ben\n",
        "Name\nAnna Müller\nName\nBen Ito\nTotal: 2",
        "Anna Müller\r\n\r\nBen\u00a0 Ito\u200b",
        "Biology 9b\nAnna Müller\nBen Ito",
        "Class list\n\nAnna Müller\nBen Ito\nExported 2026-01-05",
        "sep=,\nAnna Müller\nBen Ito",
        "ID,Student\n,Points Possible\n7,Anna Müller\n8,Ben Ito",
        "Müller, Anna\nIto, Ben",
        "Anna,Müller\nBen,Ito",
        "1\tAnna\tMüller\ta@e.org\n2\tBen\tIto\tb@e.org",
        "1. Anna Müller\n2) Ben Ito <b@e.org>",
        "Anna Müller, a@e.org\nBen Ito, b@e.org",
    ],
)
def test_a_roster_is_read_however_it_is_laid_out(text):
    assert names(read_text(text)) == names(read_file(text.encode())) == BOTH


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_usual_encoding_and_separator_will_do(encoding, separator):
    text = "Vorname,Nachname\r\nAnna,Müller\r\nBen,Ito\r\n".replace(",", separator)

    roster = read_file(text.encode(encoding))

    assert names(roster) == BOTH
    assert any("not UTF-8" in remark for remark in roster.remarks) is (encoding == "cp1252")


def test_a_workbook_is_read_from_the_sheet_with_the_list():
    rows = [["9b"], [], [None, "Name", "Group"], [None, "Anna Müller", 1], [None, "Ben Ito", 2]]

    roster = read_file(workbook(Notes=[["Bring pens"]], List=rows))

    assert [(person.name, person.group) for person in roster.people] == [(BOTH[0], "1"), (BOTH[1], "2")]


def test_names_in_one_line_are_several_people():
    assert names(read_text("Anna Müller, Ben Ito, Cy Young")) == [*BOTH, "Cy Young"]


@pytest.mark.parametrize("header", ["", "Name\n"])
def test_names_that_look_like_other_things_are_kept(header):
    listed = ["Eva List", "Student One", "Anna M2", "Li Sum", "Tom Kurs"]

    assert names(read_text(header + "\n".join(listed))) == listed


def test_a_first_line_that_may_be_a_title_is_pointed_out():
    roster = read_text("Ocean Explorers\n\nAnna Müller\nBen Ito\nCy Young")

    assert "“Ocean Explorers” was read as a name" in roster.remarks[0]


def test_an_address_is_never_a_username():
    assert [person.login for person in read_text(GRADEBOOK).people] == ["amueller", ""]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("Tess Hart,,editingteacher,", "Tess Hart is not listed as a learner"),
        ("Tom Hart,,Trainer/in,", "Tom Hart is not listed as a learner"),
        ("Anna Müller,am,student,", "repeats row 2"),
        ("???,,student,", "no name"),
        ("cy@e.org,,student,", "no name"),
        ("Young, Cy,cy,student,Red", "more cells"),
        (f"{'x' * 151},,student,", "150 characters"),
    ],
)
def test_a_row_that_is_left_out_is_named(row, said):
    roster = read_text(f"Name,Username,Role,Group\nAnna Müller,am,student,\n{row}\nBen Ito,bi,Student,")

    assert names(roster) == BOTH
    [remark] = roster.remarks
    assert remark.startswith("Row 3: ")
    assert said in remark


def test_of_several_moodle_groups_the_first_counts():
    roster = read_text('Name,Groups\nAnna Müller,"Red, Blue"\nBen Ito,No groups')

    assert [person.group for person in roster.people] == ["Red", ""]
    assert "Anna Müller is in “Red”" in roster.remarks[0]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "no learners"),
        (b"Name,Group\n", "no learners"),
        (b"%PDF-1.7\nAnna", "cannot be read"),
        (b"<!DOCTYPE html>\n<p>Anna", "cannot be read"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00", "cannot be read"),
        (b"title,url\nCells,https://e.org", "without a column of names"),
        (b"Anna Berg,Red\nBen Ito,Blue", "not clear where"),
        (b"Anna,Berg,secret\nBen,Ito,hidden", "not clear where"),
        (b"Group\nRed\nBlue", "without a column of names"),
        (b"Name,Name\nAnna,Ben", "Several columns"),
        (b'Name,Group\n"Anna,Red\nBen,Blue', "quotation mark"),
        (b"Name\n" + "Иван Петров".encode("cp1251"), "garbled"),
        ("Name\nAnna Müller".encode("mac-roman"), "garbled"),
        ("Name\nAnna MÃ¼ller".encode(), "garbled"),
        (workbook(A=[["Name"], ["Anna"]], B=[["Name"], ["Ben"]]), "several sheets: A, B"),
        (b"Anna\n" * (MAX_PEOPLE + 1), "at most 1,000"),
        (b"x" * (MAX_BYTES + 1), "5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_plain_roster_is_refused_with_the_reason(content, said):
    with pytest.raises(ValidationError, match=said):
        read_file(content)


@pytest.mark.parametrize(
    ("name", "username"),
    [
        ("Anna Maria Müller-Lang", "anna.muller-lang"),
        ("Seán O’Neil Jr.", "sean.oneil"),
        ("Иван Петров", "ivan.petrov"),
        ("山田 太郎", "山田太郎"),
        ("Maximiliane von Hohenzollern", "maximiliane.h"),
        ("राम", "ram"),
    ],
)
def test_a_username_can_be_read(name, username):
    assert username_for(name) == username


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Anna Berg\n\nBen, Ito, Red\nCy Young", "Row 3: It is not clear where"),
        ("Anna Berg\nx = y\ny = z", "Row 2: This does not look like"),
        ("\nName,Name\nAnna,Ben", "Row 2: Several columns"),
    ],
)
def test_a_refusal_names_the_line_that_caused_it(text, said):
    with pytest.raises(ValidationError, match=said):
        read_text(text)


def test_long_cells_are_read_quickly():
    with quickly():
        assert names(read_text("Anna Müller\n" + f"{'a' * 300}\n" * 1000)) == ["Anna Müller"]
