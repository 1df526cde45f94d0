"""The German translation is whole and current, and pages follow the user's language and time zone."""

import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import polib
import pytest
from celery.worker.request import Request
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import translation
from selectolax.lexbor import LexborHTMLParser

from crokodil.accounts.models import User
from crokodil.core.celery import IMPORTS, app
from crokodil.core.wording import retold
from crokodil.demo.loader import load_demo
from crokodil.enrichment import fetching
from crokodil.enrichment.models import Fetch
from crokodil.exchange.tasks import run_import
from crokodil.library.models import Post
from crokodil.usage.actions import record_open
from crokodil.usage.models import Event
from tests.school import needs
from tests.teaching.conftest import on_screen

ROOT = Path(__file__).parents[2]
PO = ROOT / "crokodil/locale/de/LC_MESSAGES/django.po"
GERMAN = {"Accept-Language": "de-DE,de;q=0.9,en;q=0.8"}
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[a-z%]|\{\w*\}|<[^>]+>")


@pytest.fixture(autouse=True)
def _english_afterwards():
    """A request leaves its language active."""
    yield
    translation.deactivate()


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(PO)


def texts(entries):
    return {(e.msgctxt, e.msgid, e.msgid_plural): e.msgstr_plural or e.msgstr for e in entries}


def heading(response):
    return LexborHTMLParser(response.text).css_first("h1").text(strip=True)


def choose(browser, **preferences):
    browser.post("/settings/", {"name": "Somebody", **preferences})


def test_every_text_is_translated_and_the_file_says_by_whom(catalogue):
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []
    assert "model-written" in catalogue.header


def test_translations_keep_their_placeholders_and_markup(catalogue):
    pairs = [
        pair
        for e in catalogue
        for pair in zip((e.msgid, e.msgid_plural), e.msgstr_plural.values() or [e.msgstr], strict=False)
    ]
    assert len(pairs) > 1000
    assert [p for p in pairs if sorted(PLACEHOLDER.findall(p[0])) != sorted(PLACEHOLDER.findall(p[1]))] == []


def test_the_compiled_file_is_current(catalogue):
    assert texts(polib.mofile(PO.with_suffix(".mo"))) == texts(catalogue), "Run scripts/translate."


def test_it_has_exactly_the_texts_of_the_code(catalogue, tmp_path):
    needs(shutil.which("xgettext"), "GNU gettext is not installed.")
    ignored = shutil.ignore_patterns("__pycache__", "locale", "starter_*.txt")
    for folder in ("crokodil", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder, ignore=ignored)
    (tmp_path / "copy/locale").mkdir()

    command = [sys.executable, "-Pm", "django", "makemessages", "-l", "de", "-e", "py,html,txt"]
    subprocess.run(command, cwd=tmp_path / "copy", check=True, env={"PATH": _folder_of("xgettext")})

    collected = polib.pofile(tmp_path / "copy/locale/de/LC_MESSAGES/django.po")
    assert texts(collected).keys() ^ texts(catalogue).keys() == set(), "Run scripts/translate, and translate."


def _folder_of(program):
    return str(Path(shutil.which(program)).parent)


def test_the_language_is_the_browsers_until_one_is_chosen(school):
    german, english = school.browser(school.ana, headers=GERMAN), school.browser(school.ana)
    assert "Benutzername" in Client(headers=GERMAN).get(reverse("account_login")).text
    assert [heading(b.get("/library/")) for b in (german, english)] == ["Meine Sammlung", "My library"]

    choose(german, language="en-gb")
    assert heading(german.get("/library/")) == "My library"

    choose(german, language="de")
    assert heading(english.get("/library/")) == "Meine Sammlung"


def test_a_worker_writes_an_imports_remarks_in_the_users_language(school, django_capture_on_commit_callbacks):
    browser = school.browser(school.ana, headers=GERMAN)
    file = SimpleUploadedFile(
        "links.csv", b"url,title\nhttps://example.org/a,Ash\nftp://example.org/b,Tuff\n"
    )

    with app.connection() as connection, connection.SimpleQueue(app.amqp.queues[IMPORTS]) as queue:
        queue.clear()
        with django_capture_on_commit_callbacks(execute=True):
            page = browser.post("/library/import/", {"file": file})["Location"]
        translation.deactivate()
        Request(queue.get(timeout=1), app=app, task=run_import).execute()

    assert "Zeile 3" in browser.get(page).text
    assert "Nur http- und https-Links lassen sich speichern" in browser.get(page).text


def test_a_failed_fetch_is_explained_in_the_language_of_whoever_reads_it(school, settings):
    settings.OFFLINE = False
    post = school.post(school.ana, "Ash")
    Post.objects.update(unread=False)
    job = Fetch.objects.get(post=post)

    def refuse(*args, **options):
        raise fetching.DownloadError(
            translation.gettext("The site has a problem (error %d).") % 502, fetching.Outcome.PASSING
        )

    with pytest.MonkeyPatch.context() as patch, translation.override("de"):
        patch.setattr(fetching, "download", refuse)
        fetching.run(job)

    german, english = (
        school.browser(school.ana, headers=h).get(post.get_absolute_url()) for h in (GERMAN, {})
    )
    assert "Die Website hat ein Problem (Fehler 502)." in german.text
    assert "The site has a problem (error 502)." in english.text


@pytest.mark.parametrize("stored", ["", "100% odd, in line 7.", "Die Datei ist leer."])
def test_an_unknown_stored_message_is_left_as_it_is(stored):
    with translation.override("de"):
        assert retold(stored) == stored


def test_a_limit_is_written_as_a_german_number(school):
    group = school.klass()

    page = school.browser(school.tess, headers=GERMAN).get(f"/classes/{group.pk}/roster/")

    assert re.search(r"mit bis zu \d\.000 Personen", page.text)


def test_dates_follow_the_browsers_zone_and_then_the_chosen_one(school):
    group = school.klass(school.ana)
    post = school.post(school.tess, "Ash", into=[group.root])
    record_open(user=school.ana, resource=post.resource_id, activity=group.root)
    late = datetime(2024, 3, 5, 23, 30, tzinfo=UTC)
    Post.objects.update(saved_at=late)
    Event.objects.update(at=late)
    group.memberships.update(joined_at=datetime(2024, 1, 1, tzinfo=UTC))
    browser = school.browser(school.tess, headers=GERMAN)

    def shown():
        listed = LexborHTMLParser(browser.get("/library/").text).css_first("main time").text()
        days = on_screen(browser.get(reverse("class", args=[group.pk]), {"period": "all"}))["over-time"]
        learner = browser.get(reverse("class_learner", args=[group.pk, school.ana.pk]), {"period": "all"})
        return listed, [day for day, opened, *_ in days if opened == "1"], on_screen(learner)["events"][1][2]

    browser.cookies["zone"] = "Europe%2FBerlin"
    assert shown() == ("6. März 2024", ["2024-03-06"], "2024-03-06 00:30:00")

    choose(browser, time_zone="America/New_York")
    assert shown() == ("5. März 2024", ["2024-03-05"], "2024-03-05 18:30:00")


def pages_from(browser, *starts):
    """One page of each kind that links lead to."""
    waiting, kinds = list(starts), set()
    while waiting:
        path = waiting.pop()
        if (kind := re.sub(r"\d+|(?<=/concept/).*", "", path)) in kinds or not path.startswith("/"):
            continue
        kinds.add(kind)
        response = browser.get(path)
        if response.status_code == 200 and "html" in response["Content-Type"] and not response.streaming:
            page = LexborHTMLParser(response.text)
            waiting += [re.split("[?#]", a.attributes["href"])[0] for a in page.css("a[href]")]
            yield path, page


@pytest.mark.long
def test_no_drawing_of_the_demo_has_a_decimal_comma(school):
    User.objects.all().delete()
    load_demo()
    teacher, ana = (User.objects.named(name).get() for name in ("okafor", "ana"))
    current = school.explore(ana)
    school.rate(current, dict.fromkeys(list(school.cards(current))[:3], 5), more=False)
    drawn, commas = set(), []

    for user, starts in ((teacher, ["/"]), (ana, [f"/explore/{current.exploration_id}/", "/"])):
        for path, page in pages_from(school.browser(user, headers=GERMAN), *starts):
            drawn |= {figure.attributes["class"].split()[0] for figure in page.css("figure:has(svg)")}
            commas += [
                (path, name, value)
                for node in page.css("svg, svg *, meter, progress, input[type=hidden], input[type=number]")
                for name, value in node.attributes.items()
                if name != "aria-label" and re.search(r"\d,\d", value or "")
            ]

    assert drawn >= {"time-chart", "route-chart", "path", "panel"}
    assert commas == []
