from statistics import mean

import numpy as np
import pytest

from benchmarks.languages import read_subjects, similarities
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.recommendations.suggestions.activities import suggest_activities
from crokodil.recommendations.suggestions.saving import Unsaved
from recommender.about import About, compact
from recommender.content.reading import Reader
from recommender.corpus import Post
from recommender.model import Model
from recommender.query import Query
from recommender.usage.searches import shared_searches
from recommender.words import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Was hat man über die Zellteilung gelernt", "was zellteilung gelernt zelle teilung"),
        ("Die Gesellschaft\nA man in the war", "gesellschaft man in the war"),
        ("我们的细胞核里有DNA和水吗", "dna 细胞核 细胞 水"),
    ],
)
def test_words(text, words):
    assert split_words(text) == words.split()


def test_texts_on_one_subject_come_first():
    subjects = list(read_subjects())

    scores = similarities(subjects, Reader())

    for language in ("de", "zh"):
        assert mean(scores[n] for each in subjects if each.language == language for n in each.texts) > 0.55


@pytest.mark.parametrize(
    ("topic", "title", "unrelated", "reason"),
    [
        ("Was sind die Vulkane", "Leben mit Vulkanen", "Was sind die Brüche", "Mentions “vulkanen”."),
        ("Vulkanausbrüche", "Der Vulkanausbruch", "Der Bruch", "Mentions “vulkanausbruch”."),
        ("Zellen", "Die Zellteilung", "Die Teilung", "Mentions “zelle”."),
        ("什么是光合作用", "植物的光合作用", "什么是合作", "Mentions “光合作用”."),
    ],
)
def test_a_round_follows_the_subject_and_names_whole_words(school, topic, title, unrelated, reason):
    school.publish(title)
    school.publish(unrelated)

    cards = school.cards(school.explore(school.ana, topic=topic))

    assert next(iter(cards)) == title
    assert reason in cards[title].reasons
    assert not any("Mentions" in said for card in list(cards.values())[1:] for said in card.reasons)


@pytest.mark.parametrize(
    ("title", "offered"),
    [
        ("Was ist ein Vulkanausbruch", [("Die Vulkane", "Both mention “vulkane”")]),
        ("光合作用的过程", [("什么是光合作用", "Both mention “光合作用”")]),
        ("Was ist die Mitose", []),
        ("什么是分数", []),
    ],
)
def test_an_activity_is_suggested_by_its_subject(school, title, offered):
    for name in ("Die Vulkane", "Was ist die Demokratie", "什么是光合作用"):
        add_activity(user=school.ana, name=name)

    offers = suggest_activities(Unsaved.of(school.ana, Draft.of("https://example.org/", title=title)))

    assert [(offer.activity.name, offer.reason) for offer in offers] == offered


def test_texts_without_a_vector_keep_up_with_those_that_have_one():
    def english(id, text, angle):
        vector = compact(np.array([np.cos(angle), np.sin(angle)]))
        return Post(id, None, id, text=text, about=About(vectors={"meaning": vector}))

    posts = [
        english(1, "lava flows", 0),
        english(2, "lava cools", 0.3),
        english(3, "hot rock", 0.9),
        english(4, "sonnets", 3),
        Post(5, None, 5, text="Zellen und ihre Teilung"),
        Post(6, None, 6, text="Die Teilung einer Zelle"),
    ]

    found = Model.fit(posts).recommender().recommend(Query(seeds={1: 1, 5: 1}), method="content")

    assert [item.resource for item in found][-1] == 3
    assert len(found) == 3


def test_searches_are_the_same_by_their_subject_and_not_by_their_wording():
    same = ["Was ist die Zelle", "Zellen", "Wie ist eine Zelle", "什么是火山", "火山是什么", "火山"]
    unlike = ["Was ist die Mitose", "Was ist die Demokratie", "什么是分数", "什么是电流", "什么是诗"]

    assert sorted(map(sorted, shared_searches(list(enumerate(same + unlike))))) == [[0, 1, 2], [3, 4, 5]]
