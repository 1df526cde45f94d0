"""Damaged and contrived files, which must be read or refused, and soon."""

import io
import json
import struct
import zipfile
import zlib

import pytest
from django.core.exceptions import ValidationError

from benchmarks.fuzz import corpus
from crokodil.exchange import sheets
from crokodil.exchange.entries import Link, Remark, Skipped
from crokodil.exchange.formats import read_entries, xlsx
from tests.exchange.helpers import bookmarks, link
from tests.timing import quickly

TABLE = b"url,title\nhttps://e.org/a,Cells\n"
WORKBOOK = corpus.seeds("xlsx")[0]


def read(text):
    return read_entries(text.encode())


def zipped(content, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("a.csv", content)
    return bytearray(file.getvalue())


@pytest.mark.parametrize("rest", ["a" + " " * 60_000 + "b", "https://e.org/b " + "[a](" * 40_000], ids=len)
def test_a_long_line_of_a_list_is_read_quickly(rest):
    with quickly():
        assert isinstance(read(f"Links\nhttps://e.org/a {rest}")[1], Link | Skipped)


@pytest.mark.parametrize("date", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "12:" + "4" * 60])
def test_a_date_that_cannot_be_shown_is_left_out(date):
    found, remark = read(f"url,date\nhttps://e.org/a,{date}")

    assert found.draft.saved_at is None
    assert isinstance(remark, Remark)


def test_a_unix_time_may_follow_any_white_space():
    [found] = read('<li><a href="https://e.org/a" time_added="\x1f1700000000">Cells</a>')

    assert found.draft.saved_at.year == 2023


def test_a_cell_holds_only_so_many_links():
    assert len(read("url,note\n" + "https://e.org/a " * 200 + ",x")) == 200
    assert read("url,note\n" + "https://e.org/a " * 201 + ",x") == [
        Skipped("Row 2", "A cell can hold at most 200 links.")
    ]


def test_the_refusal_of_a_version_can_be_stored():
    with pytest.raises(ValidationError, match="is “2”"):
        read(json.dumps({"format_version": "2\0\ud800"}))


@pytest.mark.parametrize("odd", ["UK  - Odd\nmore", "ER  -x\nAB  - Late", "ER  - \nTY  - BOOK\nmore"])
def test_odd_lines_cost_no_ris_record(odd):
    first, *_others = read(f"TY  - JOUR\nTI  - Cell\n  walls\nUR  - https://e.org/a\n{odd}\nER  - \n")

    assert (first.draft.url, first.draft.title) == ("https://e.org/a", "Cell walls")


def test_a_ris_field_of_many_lines_is_read_quickly():
    with quickly():
        assert len(read("TY  - JOUR\nAB  - " + f"{'a' * 80}\n" * 60_000)) == 1


@pytest.mark.parametrize(("charset", "title"), [("utf-7", "+2AA-"), ("punycode", "é")])
def test_html_that_its_encoding_cannot_decode_is_refused(charset, title):
    with pytest.raises(ValidationError, match="encoding that it declares"):
        read_entries(bookmarks(f'<meta charset="{charset}">{link("https://e.org/a", title)}'))


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * 3000,
        "<DT><H3>A" * 100,
        "</dl>" * 200 + "<dl>" * 200,
        "".join(f"<b id={n}>" for n in range(100)),
    ],
    ids=len,
)
def test_html_that_nests_too_deeply_is_refused(markup):
    with pytest.raises(ValidationError, match=r"too complex|levels deep"):
        read_entries(bookmarks(markup + link("https://e.org/a")))


def test_markup_in_notes_costs_no_later_link():
    entry = link("https://e.org/a") + '<DD><div><font color="red">A</font> <a href="/b"><b>note</a></div>'

    found = read_entries(bookmarks(entry * 2100))

    assert [each.draft.note for each in found] == ["A note"] * 2100


def test_a_zip_with_any_byte_damaged_is_read_or_refused():
    whole, outcomes = zipped(TABLE), set()
    for at in range(len(whole)):
        for byte in (12, 14, 255):
            try:
                outcomes.add(bool(read_entries(bytes([*whole[:at], byte, *whole[at + 1 :]]))))
            except ValidationError:
                outcomes.add(False)

    assert outcomes == {True, False}


def test_a_zip_that_could_unpack_without_a_limit_is_refused():
    longer = zipped(TABLE + b" " * 1000)
    listed = longer.index(b"PK\x01\x02")
    struct.pack_into("<I", longer, listed + 16, zlib.crc32(TABLE))
    struct.pack_into("<I", longer, listed + 24, len(TABLE))

    for content in (longer, zipped(TABLE, zipfile.ZIP_BZIP2)):
        with pytest.raises(ValidationError, match="zip file is damaged"):
            read_entries(bytes(content))


def test_a_sheet_of_any_name_counts_towards_the_limit(settings):
    settings.IMPORT_LIMIT, renamed = 1 << 20, WORKBOOK.replace(b"s.xml", b"s.png")

    assert read_entries(corpus.as_file(renamed))
    with pytest.raises(ValidationError, match="larger than 1 MB"):
        read_entries(corpus.as_file(renamed.replace(b"<sheetData>", b"<sheetData>" + b" " * (2 << 20))))


def test_a_row_past_the_end_of_a_sheet_is_damage(monkeypatch):
    monkeypatch.setattr(xlsx, "_LAST_ROW", 100)
    content = corpus.as_file(WORKBOOK.replace(b'<row r="4"', b'<row r="101"'))

    with pytest.raises(ValidationError, match="workbook is damaged"):
        read_entries(content)
    with pytest.raises(ValidationError, match="workbook is damaged"), sheets.workbook(content) as [sheet]:
        list(sheets.sheet_rows(sheet))
