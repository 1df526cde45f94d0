import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.rounds.passages import best_sentence
from recommender.rounds.questions import listed_topics, subject_stems, subject_words, without_instructions
from tests.timing import quickly


def subject(text):
    return [word for word, weight in subject_words(without_instructions(text)).items() if weight == 1]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("how do vaccines work?", ["vaccines"]),
        ("causes of the French Revolution", ["french", "revolution"]),
        ("is social media bad for teenagers", ["social", "media", "teenagers"]),
        ("In groups of three, find out why Rome fell and make a poster. Due on Friday.", ["rome", "fell"]),
        ("Prepare a five-minute talk about tides. Use at least three sources.", ["tides"]),
        ("Wie funktioniert eine Impfung?", ["impfung"]),
        ("Arbeitet in Dreiergruppen und erstellt ein Plakat über die Folgen der Pest.", ["pest"]),
    ],
)
def test_the_wording_of_a_question_or_a_task_is_not_its_subject(typed, words):
    assert subject(typed) == words


@pytest.mark.parametrize(
    "typed", ["work energy", "group theory", "research methods", "causes", "poster design"]
)
def test_the_same_words_can_be_a_subject(typed):
    assert subject(typed) == typed.split()


def test_a_part_without_a_subject_takes_that_of_the_whole():
    bare, named = (subject_stems(name, "Roman Empire") for name in ("Causes", "Trade"))

    assert bare["roman"] > bare["caus"]
    assert named["roman"] < named["trade"]


def test_a_list_has_several_topics_and_a_sentence_has_one():
    assert listed_topics("python, roman empire") == ["python", " roman empire"]
    assert listed_topics("if ice floats on water, why does iron sink in it") == []


@given(st.text())
def test_a_text_with_a_subject_keeps_one(text):
    assert bool(subject_words(without_instructions(text))) == bool(subject_words(text))


@pytest.mark.parametrize("piece", ["make a ", "how do ", "in groups of ", " ,", "a-"])
def test_a_contrived_description_is_read_quickly(piece):
    with quickly():
        subject_stems(without_instructions(piece * (5000 // len(piece))))


def test_the_sentence_that_explains_is_quoted():
    text = (
        "Vaccines\nHow do vaccines protect us from getting ill? Many people queue for vaccines each autumn. "
        "A vaccine is a harmless piece of a germ, e.g.a protein, that trains the body. Germs are small."
    )

    assert best_sentence(text, ["vaccines"]).startswith("A vaccine is a harmless piece")
    assert best_sentence(text, ["vaccines", "measles"]) == ""
