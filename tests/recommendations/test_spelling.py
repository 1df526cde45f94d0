"""Misspellings are corrected to words that the learner may see, in rounds and in searches."""

import pytest
from django.urls import reverse
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.spelling import correct_spelling
from tests.recommendations.test_rule_one import HIDDEN, add
from tests.school import rolled_back


def corrected(user, typed):
    return correct_spelling(Learner(user), typed)


def test_what_is_corrected_and_what_stays(school):
    for title in (
        "Photosynthesis",
        "Gandhi and Indian independence",
        "Ancient Egypt",
        "Physics for the environment",
        "Der Vulkanausbruch",
        "Shakespeare on magnates, magnetism and dinosaurs",
        "A bumpy case of thunder",
        "Lava, cells and Zorblat",
    ):
        school.publish(title)
    school.post(school.ana, "Notes", text=f"{'Stone. ' * 9} Zorblax")
    expected = {
        "fotosynthesis": "photosynthesis",
        "gandi and indian independance": "gandhi and indian independence",
        "Ancient Egipt?": "Ancient Egypt?",
        "fisics enviroment": "physics environment",
        "shakespear magnatism dinosors": "shakespeare magnetism dinosaurs",
        "waht is lvaa": "what is lava",
        "Vulkanausbruh": "Vulkanausbruch",
        'egipt "egipt" -egipt #egipt site:egipt.org': 'egypt "egipt" -egipt #egipt site:egipt.org',
        # Words of a dictionary, of a post, and names that are only somewhat like a word.
        **dict.fromkeys(["lave", "calls", "psychics", "Vulkanausbrüche", "zorblax", "zorblat"], ""),
        **dict.fromkeys(["numpy", "gcse", "thunberg", "egipt.org", "egipt2", "光合作用的过程", "qqqqq"], ""),
    }

    assert {typed: corrected(school.ana, typed) for typed in expected} == expected


def test_of_two_words_that_are_as_near_the_commoner_wins(school):
    for title in ("Zorblax", "Zorblat", "Zorblat again"):
        school.publish(title)

    assert corrected(school.ana, "zorblam") == "zorblat"


@pytest.mark.usefixtures("with_pack")
def test_the_titles_of_the_pack_correct_a_word_that_no_post_has(school):
    assert corrected(school.ana, "fotosynthesis and clorophyl") == "photosynthesis and chlorophyll"


NEAR = ["zorblax", "zorblat", "zorblam", "zorblats", "sorblam"]
texts = st.lists(st.sampled_from(NEAR), min_size=1, max_size=2).map(" ".join)


@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])
@given(
    seen=st.lists(texts, min_size=1, max_size=2),
    hidden=st.lists(st.tuples(st.sampled_from(HIDDEN), texts), min_size=1, max_size=4),
)
@example(seen=["zorblax zorblats"], hidden=[(kind, "zorblat zorblam") for kind in HIDDEN])
def test_a_hidden_post_changes_no_correction(school, seen, hidden):
    def corrections():
        return [corrected(school.ana, word) for word in [*NEAR, f"{seen[0][:2]}{seen[0][3:]}"]]

    with rolled_back():
        for title in seen:
            school.publish(title)
        before = corrections()
        contents = [{"title": title, "tags": title, "text": title} for _kind, title in hidden]
        hides = [add(school, *kind, content) for (kind, _), content in zip(hidden, contents, strict=True)]
        snapshots.rebuild()
        for hide in filter(None, hides):
            hide[0]()

        assert corrections() == before
        assert before[-1]


def test_a_round_answers_the_corrected_topic_says_so_and_offers_what_was_typed(school):
    school.publish("Photosynthesis")
    browser = school.browser(school.ana)

    current = school.explore(school.ana, topic="fotosynthesis")
    page = browser.get(current.get_absolute_url()).text

    assert list(school.cards(current)) == ["Photosynthesis"]
    assert "Showing results for <strong>photosynthesis</strong>" in page
    assert "Explore “fotosynthesis” instead" in page

    address = browser.post(reverse("explore_begin"), {"topic": "fotosynthesis", "exact": "1"}).url
    school.work()
    page = browser.get(address).text
    assert "Showing results for" not in page
    assert "Photosynthesis" not in page


@pytest.mark.parametrize(("exact", "topic"), [(False, "photosynthesis"), (True, "")])
def test_the_api_names_the_corrected_topic_of_a_round(school, exact, topic):
    school.publish("Photosynthesis")
    asked = {"topic": "fotosynthesis", "exact": exact}

    answer = school.api(school.ana).post("/api/v1/rounds/", asked, format="json").json()

    assert answer["corrected_topic"] == topic
