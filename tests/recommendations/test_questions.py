"""What a pupil who types a real question gets, with the text model and without it."""

import pytest

from crokodil.exchange.starter import add_starter_catalogue
from crokodil.library.activities import add_activity, share_activity
from crokodil.recommendations import lists
from crokodil.usage.actions import amend_post
from tests.school import notices, titles
from tests.tabs import Tab


@pytest.fixture(params=["words alone", pytest.param("with the model", marks=pytest.mark.long)])
def tools(request, db):
    if request.param == "with the model":
        request.getfixturevalue("with_model")


def first_round(school, topic):
    school.work()
    return list(school.cards(school.explore(school.ana, topic=topic)))


def publish(school, *texts):
    return [school.publish(text) for text in texts]


@pytest.mark.usefixtures("tools")
def test_the_starter_catalogue_has_nothing_on_other_subjects(school):
    add_starter_catalogue()

    for question in ("is social media bad for teenagers", "causes of the stock market crash", "hip hop"):
        assert first_round(school, question) == [], question
    assert "Photosynthesis" in first_round(school, "how does photosynthesis work")[:2]


@pytest.mark.usefixtures("tools")
@pytest.mark.parametrize(
    ("question", "answer", "strays"),
    [
        ("how do vaccines work", "Vaccines train the immune system", ["How the web works", "Work and power"]),
        (
            "causes of world war 1",
            "Why World War I began",
            ["The causes of climate change", "The Punic Wars"],
        ),
        ("Warum ist der Himmel blau?", "Das Blau des Himmels", ["Warum ist das Meer salzig?", "Blaue Wale"]),
    ],
)
def test_a_text_that_shares_only_a_word_with_the_question_is_left_out(school, question, answer, strays):
    publish(school, answer, *strays)

    assert first_round(school, question) == [answer]


@pytest.mark.usefixtures("tools")
def test_a_part_is_read_with_the_activities_above_it(school):
    publish(school, "What causes a tsunami", "The causes of climate change", "The French Revolution begins")
    whole = add_activity(user=school.ana, name="French Revolution")
    part = add_activity(user=school.ana, name="Causes", parent=whole)
    share_activity(user=school.ana, activity=part, recipient=school.cy)
    school.work()

    assert titles(lists.for_activity(school.ana, part)) == ["The French Revolution begins"]
    assert "The French Revolution begins" not in titles(lists.for_activity(school.cy, part))


@pytest.mark.usefixtures("tools")
def test_a_tasks_instructions_are_not_its_subject(school):
    publish(school, "Groups in mathematics", "How to make a poster", "Why the sea has tides")
    task = "In groups of three, explain the tides and make a poster."
    activity = add_activity(user=school.ana, name="Task 1", description=task)
    school.work()

    assert titles(lists.for_activity(school.ana, activity)) == ["Why the sea has tides"]


@pytest.mark.usefixtures("tools")
def test_one_stray_link_does_not_change_an_activitys_subject(school):
    publish(school, "Cancer tumours and their causes", "Tumours in rats", "GM crops and the harvest")
    activity = add_activity(user=school.ana, name="GM crops")
    school.post(school.ana, "Rats got cancer tumours from GM crops", into=[activity])
    school.work()

    assert titles(lists.for_activity(school.ana, activity)) == ["GM crops and the harvest"]


@pytest.mark.parametrize(("liked", "disliked"), [("planet", "poison"), ("poison", "planet")])
def test_likes_and_dislikes_choose_between_two_readings(school, liked, disliked):
    for number in range(12):
        publish(school, f"Mercury planet orbit p{number}", f"Mercury poison symptoms q{number}")
    first = school.explore(school.ana, topic="mercury")
    stars = {title: 5 if liked in title else 1 for title in school.cards(first)}
    assert set(stars.values()) == {1, 5}

    second = list(school.cards(school.rate(first, stars)))

    left = 12 - sum(liked in title for title in stars)
    assert all(liked in title for title in second[:left])


def test_a_reason_quotes_the_sentence_that_answers_while_the_text_has_it(school):
    answer = "A vaccine is a harmless piece of a germ that trains the body."
    post = school.publish("Vaccines", text=f"{'Welcome to our pages on health. ' * 10}{answer}")
    current = school.explore(school.ana, topic="how do vaccines work")

    assert school.cards(current)["Vaccines"].reasons == [f"It says: “{answer}”"]
    amend_post(post, keep_text=False)
    assert school.cards(current)["Vaccines"].reasons == ["Mentions “vaccine”."]


def test_an_empty_round_offers_only_words_that_lead_somewhere(school):
    publish(school, "Volcanoes of Iceland")
    current = school.explore(school.ana, topic="volcanoes on jupiter's moons")
    page = school.browser(school.ana).get(current.get_absolute_url())

    assert "Nothing new on this site fits" in page.text
    assert page.context["alternatives"] == ["volcanoes"]
    assert "Ask your teacher" not in page.text


def test_a_hidden_post_suggests_no_alternative(school):
    school.post(school.dee, "Volcanoes of Iceland", tags="diary", audience="private")
    current = school.explore(school.ana, topic="volcanoes on jupiter's moons")

    assert school.browser(school.ana).get(current.get_absolute_url()).context["alternatives"] == []


def test_a_round_without_a_like_offers_the_subjects_of_what_was_not_disliked(school):
    school.publish("Mercury and its orbit", tags="planets")
    school.publish("Mercury in fish", tags="poisons")
    for title, tag in (("Mars", "planets"), ("Lead", "poisons")):
        school.publish(title, tags=tag)
    current = school.explore(school.ana, topic="mercury")
    school.rate(current, {"Mercury in fish": 1})

    page = school.browser(school.ana).get(current.exploration.get_absolute_url())

    assert page.context["alternatives"] == ["planets"]


def test_a_question_reaches_the_teacher_only_once_it_is_asked(school):
    group = school.klass(school.ana)
    current, teacher = school.explore(school.ana, topic="quasars"), school.browser(school.tess)
    material = f"/classes/{group.pk}/material/"
    tabs = [Tab(school.browser(school.ana), current.get_absolute_url(), "Ask your teacher") for _ in "12"]
    assert "quasars" not in teacher.get(material).text

    answers = [notices(tab.send()) for tab in tabs]

    assert answers == [["Your teacher in 9b can now see your question."]] * 2
    table = teacher.get(material).context["tables"]["requests"]
    assert [(row[0].text, row[1]) for row in table.rows] == [("quasars", "Ana")]
    school.browser(school.ana).post("/search/withdraw/", {"q": "quasars"})
    assert "quasars" not in teacher.get(material).text
