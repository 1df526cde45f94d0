from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from crokodil.core import jobs
from crokodil.exchange.starter import add_starter_catalogue
from crokodil.recommendations import lists, tasks
from crokodil.recommendations.exploring import explorations, filling
from crokodil.recommendations.models import Round
from crokodil.usage.models import Event
from tests.school import titles


@pytest.fixture
def catalogue(school):
    add_starter_catalogue()


def subjects(cards):
    return [card.face.post.taggings.earliest("pk").label for card in cards]


@pytest.mark.usefixtures("catalogue")
def test_nothing_shown_rated_or_owned_returns(school):
    owned = school.post(school.ana, url="https://en.wikipedia.org/wiki/Mitosis")
    current, shown = school.explore(school.ana), [owned.resource_id]
    lengths = []
    for _ in range(5):
        cards = school.cards(current)
        lengths.append(len(cards))
        shown += [card.resource for card in cards.values()]
        current = school.rate(current, dict(zip(cards, [5, 3, 1], strict=False)))
    rated = {event.resource_id for event in Event.objects.filter(action="rate")}

    assert len(shown) == len(set(shown))
    assert lengths == [10, 10, 10, 6, 10]  # In the fourth, dislikes have ruled out most of what is left.
    assert len(rated) == 15
    assert rated.isdisjoint(card.resource for card in school.cards(school.explore(school.ana)).values())


@pytest.mark.usefixtures("catalogue")
@pytest.mark.parametrize(
    ("liked", "disliked", "left"), [("computing", "history", 6), ("history", "computing", 0)]
)
def test_the_second_round_follows_the_ratings(school, liked, disliked, left):
    first = school.explore(school.ana, topic="python, roman empire")
    cards = school.cards(first)
    stars = {
        title: 5 if subject == liked else 1
        for title, subject in zip(cards, subjects(cards.values()), strict=True)
    }
    assert set(subjects(cards.values())) == {liked, disliked}

    second = school.cards(school.rate(first, stars)).values()

    assert subjects(second) == [liked] * left  # The first round had all that there is on Rome.
    assert all("which you rated 5" in " ".join(card.reasons) for card in second)


def test_a_low_rating_pushes_similar_items_down(school):
    for title in ("Mercury planet", "Mercury planet orbit", "Mercury poisoning symptoms cure"):
        school.publish(title)
    school.post(school.ana, "Mercury")
    assert titles(lists.for_you(school.ana))[1:] == [
        "Mercury planet orbit",
        "Mercury poisoning symptoms cure",
    ]

    school.rate(school.explore(school.ana), {"Mercury planet": 1})

    assert titles(lists.for_you(school.ana)) == ["Mercury poisoning symptoms cure", "Mercury planet orbit"]


@pytest.mark.usefixtures("catalogue")
def test_a_like_joins_the_profile(school):
    school.rate(school.explore(school.ana, topic="photosynthesis"), {"Photosynthesis": 3}, more=False)

    cards = lists.for_you(school.ana)

    assert subjects(cards)[:3] == ["biology"] * 3
    assert "“Photosynthesis”, which you rated 3" in " ".join(cards[0].reasons)


@pytest.mark.usefixtures("catalogue")
@pytest.mark.parametrize(
    ("stars", "more", "goes_on"), [(3, True, True), (2, True, False), (None, True, False), (5, False, False)]
)
def test_it_goes_on_only_after_a_like_and_if_wanted(school, stars, more, goes_on):
    first = school.explore(school.ana, topic="photosynthesis")

    assert bool(school.rate(first, {"Photosynthesis": stars}, more=more)) is goes_on


@pytest.mark.usefixtures("catalogue")
def test_a_topic_that_few_pages_name_gets_only_those(school):
    cards = list(school.cards(school.explore(school.ana, topic="Vesuvius", surprise=0)).values())

    assert [card.reasons for card in cards] == [["Mentions “vesuvius”."]] * 2
    assert cards[0].score > cards[1].score


def test_if_four_remain_it_shows_four_and_says_so(school):
    for n in range(14):
        school.publish(f"Lava {n}")
    first = school.explore(school.ana, topic="lava")

    second = school.rate(first, {next(iter(school.cards(first))): 5})

    assert len(school.cards(second)) == 4
    assert "Only 4 new items" in school.browser(school.ana).get(second.get_absolute_url()).text


def test_a_post_made_private_leaves_an_open_round_and_its_reasons(school):
    gone, witness = (
        school.publish("Lava secret"),
        school.publish("Lava in secret", url="https://e.org/shared"),
    )
    school.post(school.cy, "Rocks", url=witness.url, audience="everyone")
    current = school.explore(school.ana, topic="secret")
    assert [card.reasons for card in school.cards(current).values()][:2] == [["Mentions “secret”."]] * 2

    school.edit(gone, audience="private")
    school.edit(witness, audience="private")

    assert {title: card.reasons for title, card in school.cards(current).items()} == {
        "Rocks": ["What led to this item has since been changed or withdrawn."]
    }


@pytest.mark.usefixtures("catalogue")
def test_finishing_twice_and_filling_twice_change_nothing(school):
    first = school.explore(school.ana, topic="photosynthesis")
    second = school.rate(first, {"Photosynthesis": 5})
    items = list(second.items.values())

    assert school.rate(first, {"Photosynthesis": 1}) == second
    tasks.fill_round(second.pk)
    filling.fill(second)

    assert list(second.items.values()) == items
    assert list(Event.objects.filter(action="rate").values_list("value", flat=True)) == [5]
    with pytest.raises(ValidationError, match="finished"):
        explorations.rate_items(first, {first.items.first().pk: 1})


@pytest.mark.usefixtures("catalogue")
def test_the_liked_list_is_saved_into_an_activity(school):
    first = school.explore(school.ana, topic="photosynthesis")
    school.rate(first, {"Photosynthesis": 5, "Chloroplasts": 3, "Overview of photosynthesis": 2}, more=False)

    explorations.save_liked(
        first.exploration, items={item.pk for item in first.items.all()}, activity=school.project
    )

    assert {filing.post.title for filing in school.project.filings.all()} == {
        "Photosynthesis",
        "Chloroplasts",
    }


def age(current, field, by):
    Round.objects.filter(pk=current.pk).update(**{field: timezone.now() - by})


def test_the_sweep_sends_a_round_again_only_when_it_is_overdue(
    school, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr(tasks.fill_round, "delay", sent.append)
    waiting, overdue = (explorations.begin_exploration(learner=school.ana) for _ in range(2))
    age(overdue, "due_at", timedelta(seconds=1))

    with django_capture_on_commit_callbacks(execute=True):
        jobs.resend_overdue()
        jobs.resend_overdue()

    assert waiting.due_at > timezone.now()
    assert sent == [overdue.pk]


def test_a_round_is_kept_when_the_broker_is_down(school, monkeypatch, django_capture_on_commit_callbacks):
    def down(pk):
        raise ConnectionError

    monkeypatch.setattr(tasks.fill_round, "delay", down)
    with django_capture_on_commit_callbacks(execute=True):
        explorations.begin_exploration(learner=school.ana)

    assert jobs.run_unfinished() == 1


def test_a_round_that_keeps_failing_backs_off_then_says_so(school, monkeypatch):
    monkeypatch.setattr(filling, "_choose", lambda pending: 1 / 0)
    current, waits = explorations.begin_exploration(learner=school.ana), []
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            tasks.fill_round(current.pk)
        tasks.fill_round(current.pk)  # A copy of the message is no new attempt.
        age(current, "due_at", timedelta(seconds=1))
        jobs.resend_overdue()
        current.refresh_from_db()
        waits.append(round((current.due_at - timezone.now()) / Round.patience))

    tasks.fill_round(current.pk)

    assert waits == [2, 4, 8, 16, 32]
    assert jobs.run_unfinished() == 0
    page = school.browser(school.ana).get(current.get_absolute_url(), follow=True)
    assert "could not be made" in page.text


def test_past_the_deadline_a_poll_fills_the_round_and_says_so(school):
    school.publish("Lava")
    current = explorations.begin_exploration(learner=school.ana, topic="lava")
    browser = school.browser(school.ana, headers={"HX-Request": "true"})
    assert browser.get(current.get_absolute_url()).status_code == 204

    age(current, "created_at", filling.DEADLINE)

    page = browser.get(current.get_absolute_url()).text
    assert "Lava" in page
    assert "made on the spot" in page


def test_a_reason_goes_when_its_word_or_its_filing_does(school):
    noted = school.post(school.ben, "Fish", note="Zebrafish", audience="everyone", into=[school.project])
    rounds = [school.explore(school.ana, topic="zebrafish"), school.explore(school.ana)]

    def reasons():
        return [school.cards(current)["Fish"].reasons[0][:12] for current in rounds]

    assert reasons() == ["Mentions “ze", "Filed by Ben"]
    school.edit(noted, note="", activities=[])
    assert reasons() == ["What led to "] * 2


def test_a_neighbour_that_equals_a_dislike_is_left_out(school):
    for title in ("Volcano basalt", "Basalt", "Basalt!"):
        school.post(school.user(f"u{len(title)}"), title, audience="everyone")
    school.rate(school.explore(school.ana, topic="basalt"), {"Basalt": 1})

    assert list(school.cards(school.explore(school.ana, topic="volcano"))) == ["Volcano basalt"]
