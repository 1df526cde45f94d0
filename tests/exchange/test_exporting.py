import csv
import io

import pytest

from crokodil.exchange.formats import WRITERS
from crokodil.library.activities import add_activity
from tests.exchange.helpers import export, import_file

AWKWARD = {
    "title": '=HYPERLINK("x") {50% & more} #1_a \\ Kürbis --force a^b <dt><a>',
    "url": "https://e.org/?a=1&copy=2,3_4%20#x",
    "note": "About the <script> element",
    "tags": '5" disk, person:Marie Curie',
}


def download(school, user, format, activity=None):
    query = {"activity": activity.pk} if activity else {}
    return school.browser(user).get(f"/library/export.{format}", query).getvalue()


@pytest.mark.parametrize(
    ("format", "keeps_activities"), [("json", True), ("html", True), ("csv", True), ("bibtex", False)]
)
def test_awkward_text_comes_back_as_it_was(school, format, keeps_activities):
    deep = None
    for name in ("One", "Two / 2", "<Three>"):
        deep = add_activity(user=school.dee, name=name, parent=deep)
    school.post(school.dee, into=[deep, add_activity(user=school.dee, name="Other")], **AWKWARD)

    import_file(school.cy, download(school, school.dee, format))

    [original], [copy] = export(school.dee)["posts"], export(school.cy)["posts"]
    fields = ["url", "title", "note", "tags"] + ["activities"] * keeps_activities
    assert [copy[field] for field in fields] == [original[field] for field in fields]


def test_a_table_stays_one_whatever_its_notes_hold(school):
    school.post(school.dee, note="Cite as\n@book{x, title={y}}\nTY  - WEB")

    assert import_file(school.cy, download(school, school.dee, "csv")).added == 1


def test_a_formula_stays_text_in_a_spreadsheet(school):
    school.post(school.dee, **AWKWARD)

    [row] = csv.DictReader(io.StringIO(download(school, school.dee, "csv").decode("utf-8-sig")))

    assert row["title"] == "'" + AWKWARD["title"]


@pytest.mark.parametrize("format", WRITERS)
def test_an_activitys_export_holds_what_the_viewer_sees_there_and_nothing_else(school, format):
    part = add_activity(user=school.ana, name="Part", parent=school.project)
    school.post(school.ben, "Teammate", into=[part, add_activity(user=school.ben, name="Hiddenplace")])
    school.post(school.ben, "Hiddenpost", into=[part], audience="private")
    school.post(school.ana, "Elsewhere")

    activity, library = (
        download(school, school.ana, format, where).decode() for where in (school.project, None)
    )

    assert [word in activity for word in ("Teammate", "Hidden", "Elsewhere")] == [True, False, False]
    assert [word in library for word in ("Teammate", "Hidden", "Elsewhere")] == [False, False, True]


def test_the_list_of_sources_names_each_resource_once_as_text(school):
    for owner in (school.ana, school.ben):
        school.post(owner, "<b>Cells", url="https://e.org/1", into=[school.project])

    assert download(school, school.ana, "sources", school.project).count(b"&lt;b&gt;Cells") == 1
