import socket
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from benchmarks.alerts import replay
from crokodil.accounts.models import User
from crokodil.library.activities import mark_done
from crokodil.teaching import alerts, digests
from crokodil.teaching.goals import set_goal
from crokodil.teaching.models import Alert, Digest, Watch
from crokodil.teaching.splitting import split
from crokodil.usage import relations
from crokodil.usage.models import Event
from tests.exchange.helpers import bookmarks, import_file, link
from tests.school import notices
from tests.tabs import Tab

UNIFORMS = ["school uniforms", "school uniform pros", "uniforms in schools"]
SAME = "3 learners searched for “school uniforms”"
ANA_SEARCHES = "Ana searched 3 times without saving or liking anything"


def all_search(course, queries=UNIFORMS, **options):
    for learner, words in zip(course.learners, queries, strict=False):
        course.search(learner, words, **options)


def ana_searches(course, queries=("ash", "pumice", "basalt"), **options):
    for at, words in enumerate(queries):
        course.search(course.school.ana, words, minutes=20 - at, **options)


def today(days=0):
    return timezone.localdate() + timedelta(days=days)


def test_three_learners_with_like_searches_raise_one_alert_that_shows_them(course):
    all_search(course, [*UNIFORMS[:2], "school homework"])
    course.search(course.school.ana, "uniforms at school")
    assert course.check() == []

    course.search(course.school.cy, UNIFORMS[2])

    assert course.check() == course.check() == [SAME]
    page = course.school.browser(course.tess).get(course.alert().get_absolute_url())
    assert all(words in page.text for words in UNIFORMS)
    assert "homework" not in page.text
    assert course.check(days=8) == []
    assert course.group.alerts.get().state == Alert.State.CLEARED


def test_a_topic_that_everybody_finds_raises_nothing(course):
    [post] = course.material("School uniforms")
    all_search(course, ["uniforms"] * 3, minutes=2)
    assert course.check() == []
    assert course.check(minutes=4) == ["3 learners searched for “uniforms”"]

    for learner in course.learners:
        course.open(learner, post)

    assert course.check(minutes=5) == []


def test_searches_outside_the_class_raise_nothing(course):
    for learner in course.learners:
        browser = course.school.browser(learner)
        browser.get("/search/", {"q": "school uniforms", "activity": course.lava.pk})
        browser.get("/go/preview/", {"q": "school uniforms", "in": ""})
        course.school.explore(learner, topic="school uniforms")

    assert Event.objects.filter(action="search").count() == 3
    assert course.check() == []


def test_one_click_adds_a_suggestion_where_they_worked_and_only_new_searches_raise_it_again(course):
    course.school.post(course.tess, "School uniforms, my notes", audience="private")
    [start] = course.material("Mitosis", into=course.cells)
    for learner in course.learners:
        course.open(learner, start, where=course.cells, minutes=2)
    all_search(course)
    wanted = course.school.publish("Uniforms in schools: the evidence")
    course.check()
    alert = course.alert()

    offered = course.school.browser(course.tess).get(reverse("alert_suggestions", args=[alert.pk]))
    assert [card.resource for card in offered.context["cards"]] == [wanted.resource_id]
    for _click in range(2):
        course.press("alert_add", alert.pk, resource=wanted.resource_id, activity=alert.activity_id)

    assert course.cells.filings.filter(post__resource=wanted.resource).count() == 1
    for user, told in ((course.school.ana, 1), (course.school.dee, 0)):
        assert course.school.browser(user).get("/notices/").text.count("Tess added “Uniforms in") == told
    assert course.check(minutes=6) == []
    all_search(course)
    assert course.check(minutes=7) == [SAME]


def test_material_for_learners_of_several_groups_goes_where_all_of_them_see_it(course):
    split(teacher=course.tess, group=course.group, count=3)
    for learner in course.learners:
        course.search(learner, "school uniforms", course.group.parts.of(learner).get().root)

    course.check()

    assert course.alert().activity == course.root


@pytest.mark.parametrize(
    "kept", [{"audience": "private"}, {"note": "The answers"}, {"tags": "for Ben"}, {"title": "Answers"}]
)
def test_adding_a_link_never_shows_the_teachers_own_notes(course, kept):
    own = course.school.post(course.tess, **kept)
    all_search(course)
    course.check()

    response = course.press("alert_add", course.alert().pk, url=own.url, activity=course.lava.pk)

    assert "File it from your library" in notices(response)[0]
    assert not own.filings.exists()
    assert course.check() == [SAME]


def test_a_hidden_link_answers_nothing_and_an_answered_alert_can_be_brought_back(course):
    bad = course.school.publish("Bad")
    course.press("post_hide", bad.pk, groups=course.group.pk, whole_link="on")
    all_search(course)
    course.check()
    pk = course.alert().pk

    assert (
        "hidden from the class"
        in notices(course.press("alert_add", pk, url=bad.url, activity=course.lava.pk))[0]
    )
    course.press("alert_add", pk, url="https://e.org/good", activity=course.lava.pk)
    assert course.check() == []
    course.press("alert_back", pk)
    assert course.check() == [SAME]


def found(course, learner, words):
    return [str(post) for post in course.search(learner, words).context["page"]]


def test_an_added_link_has_its_title_and_is_found_by_searches_whose_words_it_lacks(course):
    ana, [newcomer] = course.school.ana, course.enrol(1)
    all_search(course)
    course.check()
    alert = course.alert()
    assert 'name="title"' in course.school.browser(course.tess).get(alert.get_absolute_url()).text

    course.press("alert_add", alert.pk, url="https://e.org/1", title="Dress codes", activity=course.lava.pk)

    assert course.check() == []
    for learner, words in zip(course.learners, [*UNIFORMS, UNIFORMS[0]], strict=True):
        assert found(course, learner, words) == ["Dress codes"]
    by_api = course.school.api(ana).get("/api/v1/posts/", {"q": UNIFORMS[0], "within": course.root.pk})
    assert [post["title"] for post in by_api.json()["results"]] == ["Dress codes"]
    assert found(course, newcomer, "homework") == course.school.found(ana, "uniforms") == []


def test_a_link_for_one_learners_searches_does_not_give_them_away_to_classmates(course):
    ana_searches(course)
    course.check()

    course.press(
        "alert_add", course.alert().pk, url="https://e.org/1", title="Rocks", activity=course.lava.pk
    )

    assert found(course, course.school.ana, "pumice") == ["Rocks"]
    assert found(course, course.school.ben, "pumice") == []


def test_an_activity_that_is_closed_to_some_of_them_is_neither_offered_nor_taken(course):
    split(teacher=course.tess, group=course.group, count=3)
    closed = course.group.parts.of(course.school.ana).get().root
    all_search(course)
    course.check()
    alert = course.alert()

    form = course.school.browser(course.tess).get(alert.get_absolute_url()).context["form"]
    refused = course.press("alert_add", alert.pk, url="https://e.org/1", activity=closed.pk)

    assert {pk for pk, _name in form["activity"].field.choices} == {
        "",
        course.root.pk,
        course.lava.pk,
        course.cells.pk,
    }
    assert "Not all of these learners can open" in notices(refused)[0]
    assert not course.tess.posts.exists()
    assert course.check() == [SAME]


def test_a_link_that_is_refused_keeps_its_title_and_activity_in_the_form(course):
    all_search(course)
    course.check()
    tab = Tab(course.school.browser(course.tess), course.alert().get_absolute_url(), "Add this link")

    tab.send(url="not a link", title="How rocks melt", activity=course.cells.pk)
    assert "not a web address" in tab.text
    assert tab.fields["url"] == "not a link"
    tab.send(url="https://e.org/melting")

    assert "Added “How rocks melt” to “Cells”." in tab.text


@pytest.mark.parametrize(
    ("count", "says", "is_added"), [(1, "hidden from 1 of", True), (3, "not added", False)]
)
def test_a_link_that_another_class_hides_from_them_leaves_the_alert_open(course, count, says, is_added):
    school, tom = course.school, course.school.user("tom", teacher=True)
    art, bad = school.klass(*course.learners[:count], name="Art", teacher=tom), school.publish("Bad")
    course.press("post_hide", bad.pk, by=tom, groups=art.pk, whole_link="on")
    all_search(course)
    course.check()

    response = course.press("alert_add", course.alert().pk, url=bad.url, activity=course.lava.pk)

    assert says in notices(response)[0]
    assert course.lava.filings.exists() is is_added
    assert "Tess added" not in school.browser(school.ana).get("/notices/").text
    assert course.check() == [SAME]


def test_an_alert_is_raised_again_if_the_added_link_is_deleted(course):
    all_search(course)
    course.check()
    course.press("alert_add", course.alert().pk, url="https://e.org/1", activity=course.lava.pk)
    assert course.check() == []

    course.press("post_delete", course.tess.posts.get().pk)

    assert course.check() == [SAME]


def test_a_learner_who_keeps_searching_is_offered_a_round_before_the_teacher_is_told(course):
    ana = course.school.ana
    pages = [course.search(ana, words) for words in ("ash", "ash", "pumice", "basalt")]

    assert ["Still looking?" in page.text for page in pages] == [False, False, False, True]
    assert course.check() == []
    assert course.check(minutes=6) == [ANA_SEARCHES]


def test_it_clears_on_a_save_and_is_raised_once_a_sitting(course):
    ana_searches(course)
    assert course.check() == [ANA_SEARCHES]

    course.save(course.school.ana)
    assert course.check() == []

    for words in ("tuff", "obsidian", "scoria"):
        course.search(course.school.ana, words, seconds=-1)
    assert course.check(minutes=10) == []


def test_a_save_between_searches_raises_nothing(course):
    ana = course.school.ana
    course.search(ana, "ash", minutes=20)
    course.save(ana)
    course.backdate(ana, minutes=19)
    ana_searches(course, ["pumice", "basalt"])
    Event.objects.filter(text__in=["pumice", "basalt"]).update(at=timezone.now() - timedelta(minutes=10))

    assert course.check() == []


def test_liking_an_item_of_the_offered_round_clears_it(course):
    course.school.publish("Basalt columns")
    ana_searches(course)
    course.check()
    browser = course.school.browser(course.school.ana)

    browser.post(reverse("explore_begin"), {"topic": "basalt", "in": course.root.pk})
    course.school.work()
    current = course.school.ana.explorations.get().rounds.get()
    assert "The teachers of 9b see what you do here" in browser.get(current.get_absolute_url()).text
    course.school.rate(current, {"Basalt columns": 4}, more=False)

    assert course.check() == []


def test_those_farthest_from_the_goal_come_first(course):
    set_goal(teacher=course.tess, group=course.group, activity=course.lava, statement="Tell rocks apart")
    ana_searches(course, ["black rocks", "light rocks", "lava types"], where=course.lava)
    for at, words in enumerate(["football", "cats", "rocks"]):
        course.search(course.school.ben, words, course.lava, minutes=20 - at)
    course.check()

    first, second = course.page("class").context["reports"]

    assert (first.alert.learner, first.alert.facts["distance"]) == (course.school.ben, 0.67)
    assert "no word of the activity’s goal" in first.wording.detail
    assert "use words of the activity’s goal" in second.wording.detail


def test_distance_is_by_usage_where_the_goal_has_a_link_and_reaching_it_clears_the_alert(course):
    near, far = course.material(*"abcd"), course.material(*"wxyz")
    for learner in course.learners:
        course.open(learner, *near, days=5)
        course.open(learner, *far, days=4)
    relations.refresh()
    set_goal(teacher=course.tess, group=course.group, activity=course.lava, target=near[0].resource_id)
    for learner, opened in ((course.school.ana, near[1]), (course.school.ben, far[1])):
        for at, words in enumerate(["one", "two", "three"]):
            course.search(learner, f"{learner}{words}"[::-1], course.lava, minutes=20 - at)
        course.open(learner, opened, minutes=10)

    course.check()

    ana, ben = (alert.facts for alert in course.group.alerts.order_by("learner"))
    assert ana["by"] == ben["by"] == "usage"
    assert ana["distance"] < ben["distance"]
    course.open(course.school.ana, near[0])
    assert [headline.split()[0] for headline in course.check()] == ["Ben"]


def test_a_path_is_fruitless_only_if_they_were_looking_and_kept_nothing(course):
    first, second = course.material("Ash", "Pumice")
    for learner in course.learners:
        course.open(learner, first, second, minutes=30)
    assert course.check() == []

    for learner in course.learners:
        course.open(learner, first, minutes=25)
    assert course.check() == ["3 learners took the same path and kept nothing"]
    assert course.alert().activity == course.lava

    course.save(course.school.cy)
    assert course.check() == []


def test_a_path_that_serves_most_is_not_fruitless(course):
    first, second = course.material("Ash", "Pumice")
    served = course.enrol(3)
    for learner in course.learners:
        course.open(learner, first, second, first, minutes=30)
    for learner in served:
        course.save(learner)

    assert course.check() == []


def lessons(course, learners, days):
    [post] = course.material("Ash")
    for day in days:
        for learner in learners:
            course.open(learner, post, days=day)


def test_a_learner_is_quiet_once_most_have_worked_on_three_days_without_them(course):
    ana, ben, cy = course.learners
    lessons(course, [ana, ben, cy], [20])
    lessons(course, [ana, ben], [14, 7])
    assert course.check() == []

    lessons(course, [ana, ben], [0])
    assert course.check() == ["Cy has gone quiet"]
    assert course.alert().events == [cy.events.get().pk]

    lessons(course, [cy], [0])
    assert course.check() == []


def test_somebody_who_never_began_is_named_but_not_a_newcomer(course):
    ana, ben, _cy = course.learners
    others = course.enrol(2)
    lessons(course, [ana, ben, others[0]], [6, 3, 1])

    assert course.check() == ["Cy has not begun"]


def test_a_holiday_week_raises_nothing_whether_or_not_it_is_entered(course):
    ana, ben, _cy = course.learners
    lessons(course, course.learners, [13, 12, 11])
    lessons(course, [ana, ben], [10, 9])
    lessons(course, [ana], [5, 4, 3, 2])  # She alone goes on.
    assert course.check() == []

    course.press("holiday_new", course.group.pk, first_day=today(-7), last_day=today(1))
    lessons(course, [ben], [5, 4, 3, 2])
    all_search(course)
    set_goal(teacher=course.tess, group=course.group, activity=course.cells, due_on=today(2))
    assert course.check() == []
    assert [headline[:14] for headline in course.check(days=2)] == ["“Cells” is due"]


def test_importing_500_bookmarks_or_a_log_raises_nothing(course):
    links = "".join(link(f"https://e.org/{number}", "Ash") for number in range(500))
    import_file(course.school.ana, bookmarks(links), "activity")
    for number in range(3):
        guest = User.objects.guest(course.group, str(number), name="Guest")
        course.group.events.create(user=guest, action="search", text="ash", imported_at=timezone.now())

    assert course.school.ana.posts.count() == 500
    assert course.check() == []


def test_an_activity_near_its_due_date_is_empty_until_a_learner_files_something(course):
    course.material("A starter link")
    set_goal(teacher=course.tess, group=course.group, activity=course.lava, due_on=today(4))
    assert course.check() == []
    course.save(course.school.ana, audience="private")

    [headline] = course.check(days=1)
    assert headline.startswith("“Lava” is due on")

    course.save(course.school.ben)
    assert course.check(days=1, seconds=1) == []


def test_a_finished_activity_may_be_empty(course):
    set_goal(teacher=course.tess, group=course.group, activity=course.lava, due_on=today())
    assert course.check()
    mark_done(user=course.tess, activity=course.lava, done=True)
    assert course.check() == []


def test_snoozed_and_wrong_alerts_stay_away_and_can_be_brought_back(course):
    all_search(course)
    course.check()
    pk = course.alert().pk

    course.press("alert_snooze", pk, days=2)
    assert course.check() == []
    assert "Snoozed until" in course.page("class_alerts").text
    Alert.objects.update(snoozed_until=timezone.now())
    assert course.check() == [SAME]

    course.press("alert_wrong", pk)
    all_search(course)
    assert course.check() == []
    course.press("alert_back", pk)
    assert course.check() == [SAME]
    assert course.group.alerts.count() == 1


def test_the_daily_limit_holds_alerts_back_and_lets_no_kind_crowd_out_another(course):
    alerts.limit(course.group, 2)
    for words in ("ash", "pumice"):
        all_search(course, [words] * 3)
    set_goal(teacher=course.tess, group=course.group, activity=course.cells, due_on=today(2))

    assert [headline[:10] for headline in course.check()] == ["3 learners", "“Cells” is"]
    assert "1 more is held back" in course.page("class").text
    assert len(course.check(days=1)) == 3


def test_an_alert_loses_its_words_with_its_events_and_its_learners(course):
    ana_searches(course)
    course.check()
    url, teacher = course.alert().get_absolute_url(), course.school.browser(course.tess)
    assert "pumice" in teacher.get(url).text
    assert "pumice" not in str(list(Alert.objects.values()))

    course.group.memberships.filter(user=course.school.ana).delete()

    assert teacher.get(url).status_code == 404
    assert "pumice" not in course.page("class").text


def test_the_beat_checks_a_class_when_something_happens_in_it(course):
    alerts.check_due()
    checked = Watch.objects.get().checked_at
    alerts.check_due()
    assert Watch.objects.get().checked_at == checked

    all_search(course, seconds=0)
    assert not alerts.due()
    Watch.objects.update(checked_at=checked - timedelta(seconds=15))
    alerts.check_due()

    assert course.alert().kind == Alert.Kind.SAME_SEARCH


@pytest.mark.parametrize(
    ("quiet", "unchecked", "is_due"), [(6, 4, False), (6, 5, True), (70, 9, False), (70, 60, True)]
)
def test_a_class_is_checked_every_five_minutes_after_work_and_else_hourly(course, quiet, unchecked, is_due):
    all_search(course, seconds=0)
    alerts.check_due()
    course.group.events.update(at=timezone.now() - timedelta(minutes=quiet))
    Watch.objects.update(checked_at=timezone.now() - timedelta(minutes=unchecked))

    assert alerts.due().exists() is is_due


def test_the_digest_is_asked_for_comes_once_a_day_and_names_nobody(course, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    all_search(course)
    course.check()
    digests.send_due()
    assert not mailoutbox

    course.press("class_settings", course.group.pk, address="tess@example.org", alerts_per_day=8)
    digests.send_due()
    all_search(course, ["ash"] * 3)
    course.check()
    digests.send_due()

    [mail] = mailoutbox
    assert (mail.to, mail.subject) == (["tess@example.org"], "9b: 1 new alert")
    assert reverse("class", args=[course.group.pk]) in mail.body
    assert not any(word in mail.body for word in ("Ana", "uniform"))
    course.press("class_settings", course.group.pk, address="")
    assert not Digest.objects.exists()


def test_a_digest_that_cannot_be_sent_is_tried_again(course, settings, mailoutbox, closed_port):
    settings.SENDS_EMAIL = True
    course.press("class_settings", course.group.pk, address="tess@example.org")
    all_search(course)
    course.check()
    working, settings.EMAIL_BACKEND = settings.EMAIL_BACKEND, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", closed_port
    digests.send_due()

    settings.EMAIL_BACKEND = working
    digests.send_due()

    assert len(mailoutbox) == 1


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.mark.django_db
def test_real_searches_raise_alerts_about_most_topics_and_mostly_about_one(data):
    outcome = replay(data / "lisp", every=30)

    assert outcome.topics == 20
    assert outcome.found >= 18
    assert outcome.pure >= 0.85 * outcome.alerts
