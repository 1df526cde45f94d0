"""The set-up page, the admin's page and the commands."""

import json
import re
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command

from crokodil.knowledge import building, upkeep
from crokodil.knowledge.models import ONLY, ConnectionTest, PackBuild, Services
from crokodil.knowledge.tools import Tools
from crokodil.operations.first_run import issue_setup_token
from tests.enrichment.web_server import Reply, WebServer
from tests.knowledge import services

ADMIN = {"username": "root", "password": "correct horse"}
HTMX = {"headers": {"HX-Request": "true"}}
DUMP = b"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" xml:lang="en">
<siteinfo><sitename>Tiny</sitename><base>https://tiny.example/wiki/Main</base></siteinfo>
<page><title>Geyser</title><ns>0</ns><revision><text>A geyser spouts [[steam]].</text></revision></page>
<page><title>Steam</title><ns>0</ns><revision><text>Steam comes out of a [[geyser]].</text></revision></page>
</mediawiki>"""


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump.xml").write_bytes(DUMP)
    return tmp_path / "dump.xml"


@pytest.fixture
def setup_page(db):
    return f"/setup/{issue_setup_token()}/"


def test_the_set_up_page_offers_the_pack_and_dbpedia_ticked_and_the_annotators_not(client, setup_page):
    page = client.get(setup_page)

    ticks = {switch.name: bool(switch.value()) for switch, _details in page.context["services"].sections()}
    assert ticks == {"build_pack": True, "use_endpoint": True, "use_spotlight": False, "use_wikifier": False}
    for said in ("simplewiki", "https://dbpedia.org/sparql", "DBpedia receives", "Spotlight receives"):
        assert said in page.text
    assert not Services.current().use_endpoint  # Until the admin has agreed.


def test_connections_are_tested_by_a_worker_before_anything_is_stored(
    school, client, setup_page, settings, starter_shelf
):
    settings.OFFLINE = False
    with (
        services.FakeEndpoint(starter_shelf.current().store) as endpoint,
        services.FakeSpotlight() as spotlight,
    ):
        spotlight.always = services.DOWN
        chosen = {
            "use_endpoint": "on",
            "endpoint_url": endpoint.url,
            "use_spotlight": "on",
            "spotlight_url": spotlight.url,
        }

        assert "Asking" in client.post(setup_page, chosen | {"test": ""}, **HTMX).text
        assert endpoint.requests == []
        school.work()

    told = client.get(setup_page, {"connections": ""}, **HTMX).text
    assert re.findall(r'class="(works|fails)".*?<strong>(\w+)', told) == [
        ("works", "DBpedia"),
        ("fails", "Spotlight"),
    ]
    assert (Services.current().use_endpoint, ConnectionTest.current().chosen) == (False, {})


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"use_wikifier": "on"}, "needs a key"),
        ({"use_endpoint": "on", "endpoint_url": "file:///etc/passwd"}, "not a web address"),
        ({"build_pack": "on", "dump": "nowhere.xml"}, "neither a web address"),
    ],
)
def test_a_wrong_choice_makes_no_site(client, setup_page, wrong, message):
    assert message in client.post(setup_page, ADMIN | wrong).text
    assert message in client.post(setup_page, wrong | {"test": ""}, **HTMX).text
    assert client.get(setup_page).status_code == 200


def test_the_pack_is_downloaded_and_built_in_the_background_once_the_site_is_online(
    school, client, setup_page, settings
):
    with closing(WebServer()) as web:
        url = web.serve("/dump.xml", Reply(DUMP, content_type="application/xml"))
        client.post(setup_page, ADMIN | {"build_pack": "on", "dump": url})
        school.work()
        assert "will be built when" in client.get("/settings/knowledge/").text

        settings.OFFLINE = False
        school.work()

    assert "Tiny: 2 concepts" in client.get("/settings/knowledge/").text
    assert list(school.cards(school.explore(school.ana, topic="geyser"))) == ["Geyser", "Steam"]


@pytest.mark.usefixtures("with_pack")
def test_a_build_that_fails_or_is_stopped_leaves_the_old_pack(school, root, dump, monkeypatch):
    version, form = Tools().pack.version, {"build_pack": "on", "dump": str(dump)}
    really_alive = PackBuild.keep_alive
    monkeypatch.setattr(
        PackBuild, "keep_alive", lambda *a, **k: building.stop_build() or really_alive(*a, **k)
    )
    root.post("/settings/knowledge/", form)
    school.work()
    monkeypatch.undo()
    assert not PackBuild.objects.exists()

    dump.write_bytes(DUMP[:-40])
    root.post("/settings/knowledge/", form)
    school.work()

    assert "dump.xml" in PackBuild.current().error
    assert "The last build failed." in root.get("/settings/knowledge/").text
    assert Tools().pack.version == version


def test_the_commands_build_a_pack_and_annotate_with_it(db, dump, tmp_path, capsys):
    text, triples = tmp_path / "text.txt", tmp_path / "more.nt"
    text.write_text("Geysers and steam in Yellowstone National Park", encoding="utf-16")
    triples.write_text(
        "<http://dbpedia.org/resource/Yellowstone_National_Park> <http://purl.org/dc/terms/subject> "
        "<http://dbpedia.org/resource/Category:Parks> .\n"
    )
    with pytest.raises(CommandError, match="no knowledge pack"):
        call_command("annotate", text)

    call_command("build_knowledge", dump, "--triples", triples)
    assert capsys.readouterr().err
    call_command("annotate", text)

    found = json.loads(capsys.readouterr().out)
    assert {"Geyser", "Steam"} <= {concept["title"] for concept in found}
    assert sorted(found, key=lambda concept: -concept["pagerank"]) == found
    assert Tools().pack.resolve("Yellowstone National Park")


@pytest.mark.parametrize(
    ("given", "message"),
    [("nowhere.xml", "not a file"), ("https://e.org/a.xml", "OFFLINE"), (__file__, "MediaWiki")],
)
def test_build_knowledge_refuses_in_one_line(given, message):
    with pytest.raises(CommandError, match=message) as refusal:
        call_command("build_knowledge", given)

    assert "\n" not in str(refusal.value)


def test_catching_up_leaves_a_running_build_alone(school, dump):
    building.request_build(str(dump))
    upkeep.start_due()
    running = PackBuild.claim(ONLY)

    call_command("catch_up")

    assert running.keep_alive()
    assert Tools().pack is None
