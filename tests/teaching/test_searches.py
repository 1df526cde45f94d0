"""What counts as a search, how it is judged, and how it is taken back."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from crokodil.recommendations.exploring.explorations import begin_exploration
from crokodil.teaching import digests
from crokodil.teaching.models import Alert
from crokodil.usage.models import Event
from crokodil.usage.scopes import Scope

GENES = "how are genes passed to children"


class Pupil:
    """Somebody at a browser, who uses only what its pages offer."""

    def __init__(self, course, user):
        self.course, self.user, self.browser = course, user, course.school.browser(user)
        self.scope = course.root.pk

    def type(self, words, address="/go/preview/"):
        query = {"q": words, "scope": "all", "in": self.scope}
        return self.browser.get(address, query, headers={"HX-Request": "true", "HX-Trigger": "box"})

    def send(self, words):
        wait(seconds=20)
        return self.browser.get("/go/", {"q": words, "in": self.scope}, follow=True)

    def choose_just_for_me(self, words):
        headers = {"HX-Request": "true", "HX-Trigger": "scopes"}
        return self.browser.get("/go/preview/", {"q": words, "in": ""}, headers=headers)

    def reload(self, page):
        return self.browser.get(page.wsgi_request.get_full_path())

    def open(self, page):
        """Open the first result, as the page's script reports it."""
        link = LexborHTMLParser(page.text).css_first("[data-opened]").attributes
        fields = {"activity": link.get("data-activity", ""), "q": link.get("data-found-by", "")}
        assert self.browser.post(link["data-opened"], fields).status_code == 204

    def press(self, page, label):
        controls = LexborHTMLParser(page.text).css("main a, main button")
        control = next(each for each in controls if each.text().strip().startswith(label))
        if control.tag == "a":
            address = urlsplit(control.attributes["href"])
            return self.browser.get(f"{address.path or page.wsgi_request.path}?{address.query}", follow=True)
        form, fields = control.parent, {}
        for field in form.css("input"):
            fields.setdefault(field.attributes["name"], []).append(field.attributes.get("value") or "")
        submit = getattr(self.browser, form.attributes.get("method", "get"))
        return submit(form.attributes["action"], fields, follow=True)


def wait(**time):
    Event.objects.update(at=F("at") - timedelta(**time))


@pytest.fixture
def pupils(course):
    return [Pupil(course, learner) for learner in course.learners]


@pytest.fixture
def ana(pupils):
    return pupils[0]


def seen(course):
    """What the class's events say, as its teacher reads them."""
    tables = (course.page("class_learner", learner.pk, csv="events") for learner in course.learners)
    return "".join(table.text for table in tables) + course.page("class_material", csv="searches").text


def searches(course):
    return list(course.group.events.filter(action="search").order_by("pk").values_list("text", flat=True))


def failed(course):
    page = LexborHTMLParser(course.page("class_material").text)
    return [[cell.text() for cell in row.iter()][:4] for row in page.css("table.searches tbody tr")]


@pytest.mark.parametrize("box", ["/go/preview/", "/library/"])
def test_what_is_only_typed_is_no_event_however_long_the_pause_and_also_after_a_reload(course, ana, box):
    for words in ("self ham", "self ha", "self harm help", "clinic.org"):
        ana.reload(ana.type(words, box))
        wait(seconds=10)
    assert not Event.objects.exists()

    ana.send("volcano")
    assert searches(course) == ["volcano"]


def test_the_boxes_of_an_activity_and_of_the_library_send_without_javascript(course, ana):
    for address, words in (
        (course.lava.get_absolute_url(), "ash"),
        (f"/library/?in={course.lava.pk}", "tuff"),
    ):
        form = LexborHTMLParser(ana.browser.get(address).text).css_first("form[role=search]")
        page = ana.browser.get(form.attributes["action"], {"q": words, "in": course.lava.pk}, follow=True)
        wait(hours=2)
        ana.reload(page)

    assert searches(course) == ["ash", "tuff"]


@pytest.mark.parametrize("box", ["/go/preview/", "/library/"])
def test_opening_a_result_of_typing_makes_it_one_search(course, ana, box):
    course.material("Ash clouds")
    ana.type("as", box)
    results = ana.type("ash", box)

    ana.open(results)
    ana.open(results)

    assert list(ana.user.events.order_by("pk").values_list("action", "text", "value", "group")) == [
        ("search", "ash", 1, course.group.pk),
        *[("open", "", None, course.group.pk)] * 2,
    ]
    assert failed(course) == []


def test_saving_a_result_of_typing_from_its_details_makes_it_a_search(course, ana):
    course.material("Ash clouds")
    preview = ana.type("ash")
    details = ana.browser.get(LexborHTMLParser(preview.text).css_first(".actions a").attributes["href"])
    assert searches(course) == []

    ana.press(details, "Save to")

    assert (searches(course), failed(course)) == (["ash"], [])


def test_a_result_opened_without_javascript_counts(course, ana):
    [post] = course.material("Ash clouds")
    link = LexborHTMLParser(ana.send("ash").text).css_first(".post h3 a").attributes
    assert failed(course) == [["ash", "1", "0", "1"]]

    assert ana.browser.get(link["href"]).url == link["data-address"] == post.url
    assert failed(course) == []


@pytest.mark.parametrize("how", ["home", "empty box", "no JavaScript", "results", "own page", "API"])
def test_taking_a_search_back_takes_its_slips_results_and_round_and_leaves_the_rest(course, ana, how):
    course.material("Self harm help line", "Volcano map")
    ana.open(ana.send("volcano"))
    ana.send("self ham")
    results = ana.send("self harm help")
    ana.open(results)
    ana.press(results, "Explore this topic")
    course.school.work()
    first = ana.user.explorations.get().rounds.get()
    course.school.rate(first, {"Self harm help line": 5}, more=False)
    course.save(ana.user, "Basalt")
    assert all(words in seen(course) for words in ("self ham", "self harm help", "Self harm help line"))

    match how:
        case "home":
            wait(hours=3)
            assert "Taken back" in ana.choose_just_for_me("self harm help").text
        case "empty box":
            assert "Taken back" in ana.choose_just_for_me("").text
        case "no JavaScript":
            ana.browser.get("/go/", {"q": "Self harm help", "in": ""}, follow=True)
        case "results":
            assert ana.press(results, "Just for me").context["scope"] is None
        case "own page":
            ana.press(course.page("class_learner", ana.user.pk, by=ana.user), "Just for me: self harm")
        case "API":
            answer = course.school.api(ana.user).post("/api/v1/searches/withdraw/", {"q": "self harm help"})
            assert answer.json() == {"withdrawn": ["self ham", "self harm help"]}

    assert "self" not in (seen(course) + course.page("class_material").text).lower()
    assert all(words in seen(course) for words in ("volcano", "Volcano map", "Basalt"))
    assert ana.user.explorations.get().scope() is None


def test_a_round_that_is_taken_back_half_way_keeps_its_ratings_from_the_class(course, ana):
    course.material("Self harm help line")
    ana.press(ana.send("self harm"), "Explore this topic")
    course.school.work()
    current = ana.user.explorations.get().rounds.get()

    page = ana.press(ana.browser.get(current.get_absolute_url()), "Just for me")
    course.school.rate(current, {"Self harm help line": 5}, more=False)

    assert "see what you do here" not in page.text
    assert not course.group.events.filter(user=ana.user).exists()


def test_an_old_tab_does_not_bring_a_search_back_but_sending_it_again_does(course, ana):
    course.material("Self harm help line")
    old = ana.send("self harm")
    ana.send("volcano")
    ana.press(old, "Just for me")

    ana.open(ana.reload(old))
    ana.press(old, "Explore this topic")
    assert list(course.group.events.filter(user=ana.user).values_list("text", flat=True)) == ["volcano"]

    ana.open(ana.send("self harm"))
    assert "Self harm help line" in seen(course)


def test_leaving_the_class_for_other_words_takes_nothing_back_and_nobody_elses(course, pupils):
    ana, ben, _cy = pupils
    ben.send("rash")
    ana.send("volcano")

    assert "Taken back" not in ana.choose_just_for_me("rash").text
    assert searches(course) == ["rash", "volcano"]


def test_alerts_that_rested_on_a_search_go_with_it_at_once(course, pupils, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    course.press("class_settings", course.group.pk, address="tess@example.org", alerts_per_day=8)
    for words in ("obsidian", "self harm"):
        pages = [pupil.send(words) for pupil in pupils]
    assert len(course.check()) == 2

    pupils[0].press(pages[0], "Just for me")

    assert course.group.alerts.count() == 1
    assert "self harm" not in course.page("class_alerts").text
    digests.send_due()
    assert mailoutbox[0].subject == "9b: 1 new alert"


@pytest.mark.usefixtures("with_model")
@pytest.mark.parametrize("by", ["page", "API"])
def test_a_search_that_is_answered_by_meaning_has_results_and_has_not_failed(course, pupils, by):
    [post] = course.material("Heredity: inheriting traits from parents through DNA")
    course.school.work()

    for pupil in pupils:
        if by == "page":
            pupil.open(pupil.send(GENES))
        else:
            api = course.school.api(pupil.user)
            [found] = api.get("/api/v1/posts/", {"q": GENES, "within": course.root.pk}).json()["results"]
            assert found["by_meaning"]
            api.post(f"/api/v1/resources/{post.resource_id}/opened/")

    assert (course.check(minutes=6), failed(course)) == ([], [])
    assert seen(course).count("Searched: 1 result") == 3


def test_a_search_that_the_site_corrects_has_results_and_has_not_failed(course, pupils):
    course.material("Photosynthesis")

    for pupil in pupils:
        pupil.open(pupil.send("fotosynthesis"))

    assert (course.check(minutes=6), failed(course)) == ([], [])
    assert seen(course).count("Searched: 1 result") == 3


def test_a_corrected_typo_has_not_failed_and_a_repeat_fails_once(course, pupils):
    course.material("Photosynthesis")
    for pupil in pupils:
        pupil.send("fotosynthesis")
        pupil.send("photosynthseis")
        pupil.open(pupil.send("photosynthesis"))
    ana = pupils[0]
    for words in ("obsidain", "obsidian", "Obsidian"):
        page = ana.reload(ana.send(words))

    assert failed(course) == [["Obsidian", "1", "1", "1"]]
    assert course.check(minutes=6) == []
    assert "Still looking?" not in page.text
    assert seen(course).count("Searched, then corrected it") == 7


def test_another_subject_is_no_correction_and_opening_something_else_is_no_find(course, ana):
    [ash] = course.material("Ash clouds")
    for words in ("world war 1", "world war 2", "mitosis", "meiosis"):
        ana.send(words)
    course.open(ana.user, ash)

    assert sorted(row[3] for row in failed(course)) == ["1", "1", "2"]


def test_a_result_counts_for_its_own_search_and_not_for_that_of_another_tab(course, ana):
    course.material("Ash clouds", "Tuff rings")
    first = ana.send("ash")
    ana.send("tuff")

    ana.open(first)

    assert [row[0] for row in failed(course)] == ["tuff"]


def test_a_result_counts_though_the_learner_has_a_private_post_of_it(course, ana):
    public = course.school.publish("Ash clouds")
    course.school.post(ana.user, "Mine", url=public.url, audience="private")

    ana.open(ana.send("ash"))

    assert failed(course) == []


def test_the_same_search_alert_closes_when_each_has_found_something_in_their_own_way(course, pupils):
    ana, ben, cy = pupils
    for pupil in pupils:
        pupil.send("school uniforms")
    wait(days=1)
    course.material("Uniforms in schools")

    ana.open(ana.send("school uniforms"))
    course.save(ben.user, "Why school uniforms matter")
    course.save(cy.user, "Basalt")
    assert course.check() == ["3 learners searched for “school uniforms”"]
    assert failed(course) == [["school uniforms", "1", "1", "1"]]

    cy.open(cy.send("uniforms"))
    assert (course.check(minutes=6), failed(course)) == ([], [])
    assert course.group.alerts.get().state == Alert.State.CLEARED


def test_learners_whose_searches_lead_somewhere_are_neither_stuck_nor_on_a_fruitless_path(course, pupils):
    course.material("Ash", "Pumice", "Basalt")
    for pupil in pupils:
        for words in ("ash", "pumice", "basalt"):
            pupil.open(pupil.send(words))

    assert course.check(minutes=6) == []


def test_the_alert_about_a_learner_who_keeps_searching_closes_when_they_open_a_result(course, ana):
    course.material("Ash")
    for words in ("tuff", "pumice", "basalt"):
        ana.send(words)
    wait(minutes=6)
    assert course.check() == ["Ana searched 3 times without saving or liking anything"]

    ana.open(ana.send("ash"))

    assert course.check() == []


def test_the_upgrade_takes_typing_and_withdrawn_searches_from_the_class_and_keeps_what_was_sent(course):
    ana, ben, cy = course.learners
    [line] = course.material("Help line")
    start = timezone.now() - timedelta(days=1)

    def stored(user, second, text="", action="search", group=course.group, value=0):
        fields = {"text": text, "value": value} if action == "search" else {"resource": line.resource}
        at = start + timedelta(seconds=second)
        return user.events.create(action=action, at=at, group=group, activity=group and course.root, **fields)

    stored(ana, 0, "volcano")
    typo = stored(ana, 30, "self ham")
    stored(ana, 45, "self harm help", group=None)
    stored(ben, 0, "rash cream", value=1)
    stored(ben, 20, action="open")
    begin_exploration(learner=ben, topic="rash cream", scope=Scope(course.group, course.root))
    ben.events.filter(at__gt=start + timedelta(hours=1)).update(at=start + timedelta(seconds=60))
    ben.explorations.update(started_at=start + timedelta(seconds=60))
    stored(ben, 900, "rash cream", group=None)
    for second, text in enumerate(["my secret", "my sec", "photosin", "photosynthesis", GENES]):
        stored(cy, 15 * second, text)
    stored(cy, 70, action="open")
    course.group.alerts.create(kind="searching", state="cleared", learner=ana, events=[typo.pk])
    count = Event.objects.count()

    migration = import_module("crokodil.teaching.migrations.0003_unsent_searches")
    migration.mend(apps, SimpleNamespace(connection=connection))

    assert searches(course) == ["volcano", "photosynthesis", GENES]
    assert not course.group.events.filter(user=ben).exists()
    assert ben.explorations.get().within is None
    assert cy.events.get(text=GENES).value is None
    assert GENES not in str(failed(course))
    assert (Event.objects.count(), Alert.objects.count()) == (count, 0)
