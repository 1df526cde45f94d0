import io
import zipfile
from contextlib import suppress
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from crokodil.exchange.entries import Link, Skipped
from crokodil.exchange.formats import read_entries


def read(content):
    return read_entries(content.encode() if isinstance(content, str) else content)


def told(content):
    links = [entry.draft for entry in read(content) if isinstance(entry, Link)]
    return [(link.url, link.title, [tag.label for tag in link.tags]) for link in links]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_a_zip_of_pocket_tables():
    header = "title,url,time_added,tags,status\n"
    parts = {
        "part_0.csv": header + 'One,"https://e.org/@1,2,3",1515515697,a|with space,unread\n',
        "part_1.csv": header + 'Two,https://e.org/2,,"Paris, Texas",archive\n',
    }

    assert told(zipped(parts)) == [
        ("https://e.org/@1,2,3", "One", ["a", "with space"]),
        ("https://e.org/2", "Two", ["Paris, Texas"]),
    ]


def test_a_zip_is_refused_before_it_unpacks_past_the_limit(settings):
    settings.IMPORT_LIMIT = 1 << 20

    for name in ("big.csv", "xl/workbook.xml", "imsmanifest.xml"):
        with pytest.raises(ValidationError, match="larger than 1 MB"):
            read(zipped({name: " " * (2 << 20)}))


@pytest.mark.parametrize(
    "text",
    [
        "Title,URL\nCells,https://e.org/1\nKürbis,https://e.org/2",
        "Reading list;\n;\n LINK ;name\r\nhttps://e.org/1;Cells\r\n;\r\nhttps://e.org/2;Kürbis\r\n",
        "Nr\tTitel\tWo\n1\tCells\thttps://e.org/1\n2\tKürbis\thttps://e.org/2\n",
        "Title,Website,Where\nCells,Some site,https://e.org/1\nKürbis,Another,https://e.org/2",
        "Cells,https://e.org/1\nKu\u0308rbis,https://e.org/2",
        "url,title\nhttps://e.org/1,Cells\nhttps://e.org/2,Kürbis".encode("utf-16"),
        "Links:\nhttps://e.org/1 Cells\nKürbis - **https://e.org/2**",
        "https://e.org/1;Cells\nhttps://e.org/2;Kürbis",
        "Our site:,https://e.org\nTitle,Source\nA book,p. 12\nCells,https://e.org/1 (video)\nKürbis,https://e.org/2",
        "TY  - WEB\nTI  - Cells\nUR  - https://e.org/1\nTY  - WEB\nTI  - Kürbis\nUR  - https://e.org/2",
        "@misc{a, title={\\texttt{Cells}}, url={https://e.org/1}}\n@misc{b, title={Kürbis}, note={https://e.org/2}}",
        "Week 1\n\n1. Cells: https://e.org/1\n- [Kürbis](https://e.org/2)\n",
        "TY  - WEB\nTI  - Cells\nUR  - https://e.org/1\nER  -\n"
        "TY - WEB\nT1 - Kürbis\nUR - https://e.org/2\nER -",
        '@misc{a, TITLE="Cells", url={https://e.org/1}}\n'
        '@misc{a, title={K\\"urbis}, howpublished={\\url{https://e.org/2}}}',
    ],
)
def test_the_same_links_as_different_people_write_them(text):
    assert told(text) == [("https://e.org/1", "Cells", []), ("https://e.org/2", "Kürbis", [])]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_comment_in_a_bibtex_entry_costs_no_field(end):
    lines = [
        "@misc{a,",
        "  url = {https://e.org/1}, % checked in May",
        "  title = {Cells},",
        "  % title = {An earlier one},",
        "  % From the library",
        "  keywords = {biology}",
        "}",
    ]

    assert told(end.join(lines)) == [("https://e.org/1", "Cells", ["biology"])]


@pytest.mark.parametrize("header", ["", "URL\n"])
def test_commas_in_a_plain_list_belong_to_the_addresses(header):
    urls = ["https://e.org/@1,2", "https://e.org/@3,4"]

    assert [url for url, _, _ in told(header + "\n".join(urls))] == urls


@pytest.mark.parametrize(
    ("header", "cell", "audience"),
    [
        ("Private?", "Y", "private"),
        ("private", "✓", "private"),
        ("Audience", "Only me", "private"),
        ("Private", "No", None),
        ("Audience", "friends", None),
    ],
)
def test_any_mark_that_could_mean_private_does(header, cell, audience):
    *_, link = read(f"Our site:,https://e.org\nLink,{header}\nhttps://e.org/1,{cell}")

    assert link.draft.audience == audience


def test_an_unknown_column_is_named_and_never_becomes_the_title():
    link, remark = read("Student,Link\nTom,https://e.org")

    assert link.draft.title == ""
    assert "left out: Student" in remark.reason


@pytest.mark.parametrize(
    ("cell", "urls"),
    [
        ("https://e.org/1\nhttps://e.org/2", ["https://e.org/1", "https://e.org/2"]),
        ("https://e.org/My file.pdf", ["https://e.org/My file.pdf"]),
    ],
)
def test_a_cell_with_white_space(cell, urls):
    assert [url for url, _, _ in told(f'Title,Link\nA,"{cell}"')] == urls


def test_instapaper():
    [link] = read(
        "URL,Title,Selection,Folder,Timestamp,Tags\n"
        'https://e.org,A,Quote,Read / Later,1515515697,"[""a, b""]"'
    )

    assert (link.draft.note, link.paths, link.draft.saved_at.year) == ("Quote", (("Read", "Later"),), 2018)
    assert [tag.label for tag in link.draft.tags] == ["a, b"]


@pytest.mark.parametrize(
    ("first", "other", "day"),
    [
        ("01/02/2024", "13/02/2024", date(2024, 2, 1)),
        ("01/02/2024", "02/13/2024", date(2024, 1, 2)),
        ("01.02.2024", "", date(2024, 2, 1)),
        ("45323", "", date(2024, 2, 1)),
        ("01/02/2024", "03/04/2024", None),
    ],
)
def test_a_date_is_read_as_its_column_shows_or_else_left_out_with_a_remark(first, other, day):
    link, following, *_ = read(f"url,date\nhttps://e.org/1,{first}\nhttps://e.org/2,{other}")

    assert (link.draft.saved_at and link.draft.saved_at.date()) == day
    assert ("two ways" in getattr(following, "reason", "")) == (day is None)


def test_a_bad_row_is_named_and_the_others_are_kept():
    entries = read("url,title\n,None\nhttps://e.org/a,b,Shifted\njavascript:x,Bad\nhttps://e.org,Good")

    assert [entry.what for entry in entries if isinstance(entry, Skipped)] == ["Row 2", "Row 3", "Row 4"]
    assert entries[-1].draft.title == "Good"


def test_an_open_quote_is_named_instead_of_swallowing_the_rest():
    with pytest.raises(ValidationError, match="Row 2 has a quotation mark"):
        read('url,title\nhttps://e.org/1,"Open\nhttps://e.org/2,Two')


def test_a_teachers_workbook_with_links_behind_its_text():
    book = Workbook()
    first, second = book.active, book.create_sheet("Extra")
    for row in (["Biology links"], [], ["Name", "Tags", "Date"], ["Cells", "a; b", date(2024, 2, 1)]):
        first.append(row)
    first["A4"].hyperlink = "https://e.org/1"
    for row in (
        ["Title", "Link"],
        ["Rome", '=HYPERLINK("https://e.org/2","Open")'],
        ["Lava", "https://e.org/3"],
    ):
        second.append(row)
    first["A1"].hyperlink = "https://e.org/school"
    second["B3"].hyperlink = "https://e.org/3/deeper"
    book.create_sheet("Marks").append(["Ana", 3])
    content = io.BytesIO()
    book.save(content)

    assert told(content.getvalue()) == [
        ("https://e.org/1", "Cells", ["a", "b"]),
        ("https://e.org/2", "Rome", []),
        ("https://e.org/3/deeper", "Lava", []),
    ]
    assert read(content.getvalue())[1].draft.saved_at.date() == date(2024, 2, 1)


def test_a_cartridge_gives_its_web_links_in_their_modules():
    manifest = """<manifest xmlns="x"><organization><item><item><title>Week 1</title>
        <item identifierref="a"/></item>
        </item></organization><resource identifier="a" type="imswl_xmlv1p1"><file href="a.xml"/></resource>
        <resource identifier="b" type="imswl_xmlv1p1"><file href="lost.xml"/></resource></manifest>"""
    link = '<webLink><title>Cells</title><url href="https://e.org"/></webLink>'

    found, lost = read(zipped({"imsmanifest.xml": manifest, "a.xml": link}))

    assert (found.draft.title, found.paths) == ("Cells", (("Week 1",),))
    assert "lost.xml" in lost.reason


def test_a_pinboard_bookmark_that_is_not_shared_stays_private():
    entries = read(
        '[{"href": "https://e.org/1", "shared": "no"}, {"href": "https://e.org/2", "shared": "yes"}]'
    )

    assert [entry.draft.audience for entry in entries] == ["private", None]


PIECES = [
    "url",
    "date",
    "tags",
    ",",
    ";",
    "\t",
    '"',
    "\n",
    "\r",
    " ",
    "https://e.org/",
    "1",
    "13/1/",
    "[",
    "]",
    "{",
    "}",
]
PIECES += [
    "TY  - ",
    "UR  - ",
    "ER  - ",
    "@misc{a,",
    "url={",
    "title={",
    "\\",
    "$",
    '"href":',
    "<DT><A ",
    "\0",
    "é",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_entries_or_a_refusal(text):
    with suppress(ValidationError):
        assert read(text)
