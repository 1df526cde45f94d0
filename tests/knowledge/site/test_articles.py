"""The pack's articles as answers to a question, and the graph's finds held against it."""

import shutil
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from crokodil.knowledge import upkeep
from crokodil.knowledge.models import IndexRun, Services, Study
from crokodil.knowledge.removals import remove_concept
from crokodil.knowledge.tools import Tools, shelf
from crokodil.library.activities import add_activity
from crokodil.recommendations import concepts
from recommender.knowledge import wikifier
from recommender.knowledge.building import Page, Wiki
from recommender.knowledge.index import ArticleIndex
from recommender.knowledge.shelf import Shelf

ON_THE_TOPIC = "Wikipedia’s article on the topic."
SUBJECTS = {
    "Immunology": {
        "Vaccine": "A vaccine trains the immune system to fight a disease before the germ arrives.",
        "Immune system": "The immune system is the body's defence against disease. A vaccine prepares it.",
        "Antibody": "An antibody is a protein with which the immune system marks a germ, as after a vaccine.",
    },
    "Thermodynamics": {
        "Work (thermodynamics)": "Work is the energy that a system passes to its surroundings by a force.",
        "Heat": "Heat is energy that flows from a hot body to a cold one, without work being done.",
    },
    "Algebra": {
        "Group (mathematics)": "A group is a set with an operation that has an identity and inverses.",
        "Ring (mathematics)": "A ring is a set with two operations, and is a group under the first.",
    },
    "Wars": {
        "World War I": "World War I was a global conflict from 1914, set off by a murder in Sarajevo.",
        "World War II": "World War II was a global conflict from 1939 to 1945.",
    },
    "Climate": {"Causes of climate change": "The causes of climate change are mostly fuels that we burn."},
    "Revolutions": {
        "French Revolution": "The French Revolution overthrew the king of France, after a debt crisis.",
        "Bastille": "The Bastille was a prison in Paris, stormed at the start of the French Revolution.",
    },
    "Farming": {
        "Genetically modified crops": "GM crops are farm plants whose DNA has been altered.",
        "Golden rice": "Golden rice is one of the GM crops: a farm plant altered to hold a vitamin.",
    },
    "Tumours": {
        "Cancer": "Cancer is an illness in which cells divide without control and form a tumour.",
        "Leukemia": "Leukemia is a cancer of the blood cells, and forms no solid tumour.",
    },
    "Seafarers": {"Viking": "The Vikings were Norse seafarers and raiders, who would eat dried fish."},
    "Seas": {
        "Tide": "Tides are the daily rise and fall of the sea, caused by the pull of the Moon.",
        "Week": "A week is seven days.",
    },
    "Big cats": {
        "Lion": "The lion is a predator, a big cat that hunts zebras on the African savanna.",
        "Tiger": "The tiger is a predator, a big cat that hunts deer in Asian forests.",
        "Leopard": "The leopard is a predator, a big cat that hunts antelopes in Africa and Asia.",
    },
    "Sea hunters": {
        "Shark": "The shark is a predator, a fish that hunts seals in the ocean.",
        "Orca": "The orca is a predator, a whale that hunts seals and fish in the ocean.",
    },
}


def small_wiki():
    pages = [
        Page(title, f"{text}\n[[Category:{subject}]]")
        for subject, texts in SUBJECTS.items()
        for title, text in texts.items()
    ]
    return Wiki(name="Tiny", language="en", site="https://e.org/"), pages


@pytest.fixture(scope="module")
def small_shelf(tmp_path_factory):
    built = Shelf(tmp_path_factory.mktemp("small"))
    built.install(small_wiki())
    return built


@pytest.fixture
def unindexed(school, small_shelf, settings):
    shutil.copytree(small_shelf.folder, settings.KNOWLEDGE_DIR)


@pytest.fixture(params=["by words", "with the model"])
def indexed(request, school, unindexed):
    if request.param == "with the model":
        request.getfixturevalue("with_model")
    school.work()


def offered(school, **origin):
    return school.cards(school.explore(school.ana, **origin))


@pytest.mark.usefixtures("indexed")
def test_a_question_gets_the_articles_on_its_subject_and_none_on_its_other_words(school):
    for question, first, subject in [
        ("how do vaccines work", "Vaccine", "Immunology"),
        ("causes of world war 1", "World War I", "Wars"),
        ("what did the vikings eat", "Viking", "Seafarers"),
    ]:
        cards = offered(school, topic=question)

        assert next(iter(cards)) == first
        assert cards.keys() <= SUBJECTS[subject].keys()
        assert all(card.reasons != [ON_THE_TOPIC] for title, card in cards.items() if title != first)
    assert offered(school, topic="is social media bad for teenagers") == {}


@pytest.mark.usefixtures("indexed")
def test_only_the_article_that_a_question_names_is_called_the_one_on_the_topic(school):
    assert offered(school, topic="how do vaccines work")["Vaccine"].reasons == [ON_THE_TOPIC]
    assert offered(school, topic="murder in sarajevo")["World War I"].reasons == [
        "Speaks of “murder” and “sarajevo” right at its start."
    ]


@pytest.mark.usefixtures("indexed")
def test_an_activity_is_read_with_those_above_it_and_without_its_instructions(school):
    whole = add_activity(user=school.ana, name="French Revolution")
    part = add_activity(user=school.ana, name="Causes", parent=whole)
    task = add_activity(user=school.ana, name="In groups of three, find out about vaccines")

    assert list(offered(school, activity=part)) == ["French Revolution", "Bastille"]
    assert offered(school, activity=task).keys() == SUBJECTS["Immunology"].keys()
    assert offered(school, activity=add_activity(user=school.ana, name="Week 3")) == {}
    assert "Week" in offered(school, topic="week")


@pytest.mark.usefixtures("indexed")
@pytest.mark.parametrize(("name", "strays"), [("GM crops", False), ("Week 3", True)])
def test_one_stray_page_does_not_lead_an_activity_off_its_subject(school, name, strays):
    activity = add_activity(user=school.ana, name=name)
    school.post(school.ana, "Rats got cancer, a study says", into=[activity])
    school.work()

    gaps = {gap.chip.title for gap in concepts.gaps_in(school.ana, activity)}

    wanted = {"Leukemia"} if strays else SUBJECTS["Farming"].keys()
    assert gaps == offered(school, activity=activity).keys() == wanted


@pytest.mark.usefixtures("indexed")
def test_the_article_leads_only_if_it_fits_better_than_the_sites_own_links(school):
    for number in range(10):
        school.publish(f"Travel checklist {number}", note="Passport, sun cream, tickets, and your vaccines.")
    school.publish("Viking food: what did the Vikings eat?", note="What Vikings eat at home and at sea.")
    school.work()

    assert next(iter(offered(school, topic="vaccines"))) == "Vaccine"
    assert list(offered(school, topic="what did the vikings eat"))[1:] == ["Viking"]


@pytest.mark.usefixtures("indexed")
@pytest.mark.parametrize(
    ("liked", "disliked", "wanted"), [("Lion", "Shark", "Big cats"), ("Shark", "Lion", "Sea hunters")]
)
def test_the_next_round_searches_again_with_the_ratings(school, liked, disliked, wanted):
    first = school.explore(school.ana, topic="predators that hunt")
    first.items.exclude(article__0__in=[liked, disliked]).delete()

    second = list(school.cards(school.rate(first, {liked: 5, disliked: 1})))

    assert second[0] in SUBJECTS[wanted]
    assert set(second) == {"Tiger", "Leopard", "Orca"}


@pytest.mark.usefixtures("indexed")
def test_a_topic_that_an_admin_has_removed_gets_no_article(school):
    assert "Leukemia" in offered(school, topic="cancer")

    remove_concept("Cancer")

    assert offered(school, topic="cancer") == {}


@pytest.mark.usefixtures("unindexed", "with_model")
def test_names_are_found_at_once_then_words_and_then_meaning(school, root):
    def answered():
        questions = {"tides": "Tide", "murder in sarajevo": "World War I", "scandinavian pirates": "Viking"}
        return [title in offered(school, topic=question) for question, title in questions.items()]

    assert answered() == [True, False, False]
    Tools().index.index_words()
    assert answered() == [True, True, False]

    call_command("catch_up")

    assert answered() == [True, True, True]
    assert "prepared for searching" not in root.get("/settings/knowledge/").text
    assert upkeep.start_due() == 0


@pytest.mark.usefixtures("unindexed")
def test_an_index_that_cannot_be_written_is_reported_and_tried_again_later(school, root):
    (obstacle := ArticleIndex(shelf().current()).folder.parent).touch()

    school.work()

    page = root.get("/settings/knowledge/").text
    assert "articles are still being prepared for searching" in page
    assert "search index cannot be written" in page
    obstacle.unlink()
    IndexRun.objects.update(ended_at=timezone.now() - timedelta(hours=1))
    school.work()
    assert "World War I" in offered(school, topic="murder in sarajevo")


@pytest.mark.usefixtures("catalogue")
def test_no_programming_course_is_about_snakes(school):
    found = {title for pairs in Study.objects.values_list("concepts", flat=True) for title, _rank in pairs}

    assert found & {"Python (genus)", "Python (programming language)"} == {"Python (programming language)"}


@pytest.mark.usefixtures("with_pack")
def test_posts_are_annotated_again_when_the_annotator_has_changed(school):
    school.post(school.ana, "Lava")
    school.work()
    Study.objects.update(found=[["Tsunami", 1]], concepts=[["Tsunami", 1]])
    school.work()
    assert Study.objects.get().concepts == [["Tsunami", 1]]

    for model in (Services, Study):
        model.objects.update(annotator_version=wikifier.VERSION - 1)
    school.work()

    assert Study.objects.get().concepts == [["Lava", 1]]
