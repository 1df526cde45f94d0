import pytest

from crokodil.core.jobs import run_unfinished
from crokodil.exchange.formats import WRITERS
from tests.exchange.helpers import bookmarks, folder, link

FILE = bookmarks(folder("Rocks", link("https://e.org/a", "Basalt", 'TAGS="lava"') + link("ftp://e.org/b")))


def test_an_import_is_previewed_confirmed_and_undone(ana, dee):
    uploaded = ana.upload(FILE, status=201)
    job = f"imports/{uploaded['id']}/"

    def finished():
        run_unfinished()
        return ana(f"GET {job}")

    assert (uploaded["stage"], uploaded["preview"], dee.all("imports/", "id")) == ("reading", None, [])
    assert "“reading”" in ana.refusal(f"POST {job}confirm/")
    preview = finished()["preview"]
    assert (preview["added"], preview["skipped"], preview["examples"][0]["paths"]) == (1, 1, [["Rocks"]])
    assert "“previewed”" in ana.refusal(f"POST {job}undo/")

    assert ana(f"POST {job}confirm/", {"audience": "everyone"})["stage"] == "importing"
    assert (finished()["summary"]["added"], dee.all("posts/", "title")) == (1, ["Basalt"])

    ana(f"POST {job}undo/")
    assert (finished()["stage"], ana.all("posts/", "title")) == ("undone", [])


def test_a_file_that_cannot_be_read_says_why(ana):
    assert "empty" in ana.upload(b"", status=400)["detail"]
    ana("POST imports/", {"file": "not multipart"}, status=415)

    job = ana.upload(b"\x89PNG")
    run_unfinished()

    assert "not in a format" in ana(f"GET imports/{job['id']}/")["error"]


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_holds_the_library_or_what_one_sees_of_an_activity(school, ana, format):
    school.post(school.ana, "Mine")
    school.post(school.ben, "Shared", into=[school.project])
    school.post(school.ben, "Secret", into=[school.project], audience="private")

    def exported(query):
        accept = {"Accept": WRITERS[format].content_type}
        text = ana.client.get(f"/api/v1/exports/{format}/", query, headers=accept).getvalue().decode()
        return [title for title in ("Mine", "Shared", "Secret") if title in text]

    assert (exported({}), exported({"activity": school.project.pk})) == (["Mine"], ["Shared"])
