import json
import random
import zipfile

import pytest
from django.core.exceptions import ValidationError

from crokodil.enrichment.documents import MAX_TEXT
from crokodil.enrichment.readers import read_file, recognise_file, recognition
from tests.enrichment import samples
from tests.enrichment.samples import PROSE, unzipped, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
ESSAY = samples.essay()


def read_text(text, name="notes.txt"):
    return read_file(text.encode(), name=name)


@pytest.mark.parametrize(
    ("name", "kind", "parts"),
    [
        ("captions_en.vtt", "captions", "cues"),
        ("lecture_en.srt", "captions", "cues"),
        ("slides_git.pdf", "pdf", "pages"),
        ("slides_canvas.pptx", "slides", "slides"),
    ],
)
def test_real_files(data, name, kind, parts):
    expected = json.loads((data / "exports/expected.json").read_bytes())[name]
    content = (data / "exports" / name).read_bytes()

    found = read_file(content, name="upload")

    assert recognise_file(content, name="upload") == found.kind == kind
    assert (found.parts, found.language) == (expected[parts], "en")
    assert expected.get("contains", " ") in found.text


@pytest.mark.parametrize(
    "title",
    [
        "",
        " ",
        "C:\\Users\\ana\\x",
        "/home/ana/x",
        "draft3.docx",
        "Microsoft Word - x",
        "Untitled-1",
        "Slide 1",
    ],
)
def test_a_pdf_without_a_real_title_takes_the_largest_type_on_its_first_page(title):
    first = [(9, "Journal of Cells 12"), (24, "How cells"), (24, "divide"), (11, "Ana Abel")]

    assert read_file(samples.pdf(first, title=title), name="a.pdf").title == "How cells divide"


@pytest.mark.parametrize("title", ["Zellteilung für alle", "TCP/IP", "Node.js", "Untitled works of Miró"])
def test_a_real_title_stays(title):
    files = [
        samples.pdf([(24, "Heading")], title=title),
        samples.slides(title=title),
        samples.essay(title=title),
    ]

    assert [read_file(content, name="a").title for content in files] == [title] * 3


def test_a_pdf_gives_its_pages_in_order():
    found = read_file(samples.pdf([(11, "Kürbis"), (11, "Two")], [], [(11, "Three")]), name="a.pdf")

    assert (found.title, found.text, found.parts) == ("Kürbis", "Kürbis\nTwo\n\nThree", 3)


def test_a_scan_has_no_text_and_the_name_of_its_file():
    found = read_file(samples.pdf([], []), name="C:\\scans\\Cell_division.PDF")

    assert (found.title, found.text, found.minutes, found.parts) == ("Cell division", "", 0, 2)


def test_slides_give_their_tables_groups_and_notes():
    found = read_file(samples.slides("Cell\vdivision"), name="a.pptx")

    assert (found.kind, found.title, found.parts) == ("slides", "Cell division", 2)
    assert found.text == "Cell\ndivision\n\nIn a table\nIn a group\nIn the notes"


def test_a_word_file_gives_its_tables_in_place():
    found = read_file(ESSAY, name="a.docx")

    assert (found.kind, found.title) == ("document", "Mitosis")
    assert found.text == f"Class 9b\n\nMitosis\n\nIn a table\n\n{PROSE}"
    assert read_file(samples.essay(heading=""), name="My essay.docx").title == "My essay"


def test_tracked_changes_are_read_as_accepted():
    members = unzipped(ESSAY)
    changes = (
        b"9b</w:t></w:r><w:del><w:r><w:t>old</w:t></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins>"
    )
    members["word/document.xml"] = members["word/document.xml"].replace(b"9b</w:t></w:r>", changes)

    assert read_file(zipped(members), name="a.docx").text.startswith("Class 9bnew\n")


def test_markdown_loses_its_marks():
    text = "# The *cell*\n\nSee [this](https://e.org/a_(b)) and **that**: 2*3*4.\n"

    found = read_text(text, "a.md")

    assert (found.title, found.text) == ("The cell", "The cell\n\nSee this and that: 2*3*4.")
    assert read_text(f'---\ntitle: "Cells"\n---\n{text}', "a.md").title == "Cells"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, newline):
    text = f"\n\nKu\u0308r\x07\x00bis \n\n\n\n{PROSE}".replace("\n", newline)

    found = read_file(text.encode(encoding), name="notes.txt")

    assert found == read_text(f"Kürbis\n\n{PROSE}\n")
    assert (found.title, found.text) == ("notes", f"Kürbis\n\n{PROSE}")


def test_pasted_spaces_and_terminal_colours_do_not_hide_a_heading():
    assert read_text("\x1b[31m#\xa0Cells\x1b[0m\nText", "a.md") == read_text("# Cells\nText", "a.md")


def test_long_text_is_cut():
    found = read_text("words " * (MAX_TEXT // 5))

    assert (len(found.text), found.is_cut) == (MAX_TEXT, True)
    assert found.description.endswith(" words…")


@pytest.mark.parametrize(
    ("text", "language", "minutes"),
    [
        ("Die Zelle teilt sich in zwei Tochterzellen, die dasselbe Erbgut tragen. " * 50, "de", 3),
        ("光合作用是植物利用光能把二氧化碳和水转化为有机物的过程。" * 40, "zh", 4),
        ("光合成とは、植物が光のエネルギーを使って糖を作ることです。" * 20, "ja", 2),
        ("Hello", "", 1),
        ("123 456 789 " * 40, "", 1),
    ],
    ids=["German", "Chinese", "Japanese", "short", "numbers"],
)
def test_language_and_reading_time(text, language, minutes):
    found = read_text(text)

    assert (found.language, found.minutes) == (language, minutes)


REFUSED = {
    "empty.pdf": (b"", "is empty"),
    "blank.txt": (b"\xef\xbb\xbf \r\n", "is empty"),
    "old.doc": (OLD_OFFICE, "old Office format"),
    "locked.docx": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "windows.txt": ("One\nKürbis".encode("cp1252"), "Line 2 is not UTF-8"),
    "page.md": (b"<!-- saved -->\n<!DOCTYPE html><p>Hello", "PDF, PowerPoint"),
    "wide.txt": ("<html><p>Hello".encode("utf-16"), "PDF, PowerPoint"),
    "fragment.txt": (b"<div onclick='x()'>Hello</div>", "PDF, PowerPoint"),
    "drawing.md": (b"<?xml version='1.0'?>\n<svg></svg>", "PDF, PowerPoint"),
    "letter.doc": (b"{\\rtf1 Hello}", "PDF, PowerPoint"),
    "photo.pdf": (b"\x89PNG\r\n\x1a\n" + random.Random(1).randbytes(999), "PDF, PowerPoint"),
    "zeros.txt": (bytes(100), "PDF, PowerPoint"),
    "archive.docx": (zipped({"a.txt": "Hello"}), "PDF, PowerPoint"),
    "bzip2.docx": (zipped(unzipped(ESSAY), zipfile.ZIP_BZIP2), "PDF, PowerPoint"),
    "half.docx": (ESSAY[:9000], "cut short"),
}


@pytest.mark.parametrize("name", REFUSED)
@pytest.mark.parametrize("function", [recognise_file, read_file])
def test_a_refusal_names_its_cause(function, name):
    content, cause = REFUSED[name]

    with pytest.raises(ValidationError, match=cause):
        function(content, name=name)


@pytest.mark.parametrize(
    "text", ["<p align=center>Logo</p>", "Use <html> first", "%PDF-1.4 starts a PDF", "1"]
)
def test_text_that_mentions_another_format_is_text(text):
    assert recognise_file(text.encode(), name="a.md") == "document"


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED", 100_000), ("MAX_MEMBERS", 5)])
def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch, limit, value):
    assert recognise_file(ESSAY, name="a") == "document"
    monkeypatch.setattr(recognition, limit, value)

    with pytest.raises(ValidationError, match=r"unpacked|too many parts"):
        recognise_file(ESSAY, name="a")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (samples.pdf([], locked=True), "password"),
        (samples.pdf([])[:60], "damaged"),
        (zipped(unzipped(ESSAY) | {"word/document.xml": "<broken"}), "damaged"),
    ],
    ids=["locked", "half", "broken"],
)
def test_what_only_reading_shows_is_named_too(content, cause):
    assert recognise_file(content, name="a")

    with pytest.raises(ValidationError, match=cause):
        read_file(content, name="a")
