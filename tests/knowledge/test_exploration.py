import numpy as np
import pytest

from recommender.knowledge.dbpedia import DBpedia, embedded
from recommender.knowledge.exploration import Step, diversified, explore
from recommender.knowledge.features import DBO, SUBJECT, Feature, is_maintenance, is_readable, jaccard
from recommender.knowledge.queries import CROWD
from recommender.knowledge.titles import Edition
from tests.knowledge.triples import Triples, category


def explored(triples, seeds=None, **options):
    graph = DBpedia(embedded(triples.store()), triples.edition)
    return {finding.title: finding for finding in explore(graph, seeds or {"Leaf": 1}, **options)}


def chain(*titles):
    """Each links to the next and back."""
    triples = Triples()
    for place, title in enumerate(titles):
        triples.article(title, links=[*titles[max(place - 1, 0) : place], *titles[place + 1 : place + 2]])
    return triples


def test_each_kind_of_tie_gives_its_own_step():
    triples = (
        Triples()
        .article("Leaf", categories=["Plant organs"], links=["Sunlight"], isPartOf="Plant")
        .article("Root", categories=["Plant organs"], summary="It holds a plant.")
        .article("Bark", isPartOf="Plant")
        .article("Tea", links=["Leaf"])
        .article("Salad", mainIngredient="Leaf")
        .article("Sunlight")
        .article("Plant")
        .article("Unrelated")
    )

    found = explored(triples)

    assert {finding.path for finding in found.values()} == {
        (Step("Leaf"), Step("Root", "category", "Plant organs")),
        (Step("Leaf"), Step("Bark", "feature", "is part of: Plant")),
        (Step("Leaf"), Step("Sunlight", "link")),
        (Step("Leaf"), Step("Plant", "link", "is part of")),
        (Step("Leaf"), Step("Tea", "backlink")),
        (Step("Leaf"), Step("Salad", "backlink", "main ingredient")),
    }
    assert found["Root"].features == {"Category:Plant_organs"}
    assert found["Root"].summary == "It holds a plant."


def test_the_second_hop_weighs_half_and_there_is_no_third():
    found = explored(chain("Leaf", "Stem", "Root", "Soil"))

    assert list(found) == ["Stem", "Root"]
    assert found["Root"].score == pytest.approx(found["Stem"].score / 2)
    assert found["Root"].path == (Step("Leaf"), Step("Stem", "link"), Step("Root", "link"))


def test_what_was_shown_is_not_repeated_but_leads_on():
    assert list(explored(chain("Leaf", "Stem", "Root"), exclude=["Stem"], limit=1)) == ["Root"]


@pytest.mark.parametrize(("heavier", "lighter"), [("Leaf", "Root"), ("Root", "Leaf")])
def test_seeds_add_up_and_the_path_begins_at_the_one_that_gave_most(heavier, lighter):
    triples = chain("Leaf", "Stem", "Root")

    (both,) = explored(triples, {heavier: 2, lighter: 1}).values()

    assert both.score == pytest.approx(3 * explored(triples, {heavier: 1})["Stem"].score)
    assert both.path[0] == Step(heavier)


def test_only_articles_are_offered_and_a_link_to_a_redirect_leads_to_its_target():
    unfit = ["List of trees", "1859", "5 May", "Category:Botany", "File:Leaf.jpg", "Stem (disambiguation)"]
    triples = Triples().article("Leaf", links=[*unfit, "Stomata", "Leaves", "Green", "Red link", "Leaf"])
    for title in [*unfit, "Stoma", "Petal"]:
        triples.article(title)
    triples.article("Stomata", wikiPageRedirects="Stoma").article("Green", wikiPageDisambiguates="Petal")
    triples.article("Leaves", wikiPageRedirects="Leaf", links=["Leaf"])
    triples.article("Leaf", categories=["Organs"]).article(
        "Petals", categories=["Organs"], wikiPageRedirects="Petal"
    )

    for seed in ("Leaf", "leaves"):
        assert [f.path for f in explored(triples, {seed: 1}).values()] == [
            (Step("Leaf"), Step("Stoma", "link"))
        ]


def test_a_redirect_that_only_the_second_hop_reaches_is_followed_too():
    triples = chain("Leaf", "Stem", "Roots").article("Roots", wikiPageRedirects="Root").article("Root")

    assert [step.title for step in explored(triples)["Root"].path] == ["Leaf", "Stem", "Root"]


def test_a_narrow_category_beats_a_broad_one_and_a_huge_one_counts_for_nothing():
    triples = Triples().article("Leaf", categories=["Narrow", "Broad", "Huge"])
    for name, size in {"Narrow": 2, "Broad": 20, "Huge": CROWD}.items():
        for number in range(size):
            triples.article(f"{name} {number}", categories=[name])

    assert [title.split()[0] for title in explored(triples)] == ["Narrow"] * 2 + ["Broad"] * 20


def test_a_category_named_after_the_seed_outweighs_two_others():
    triples = Triples().article("Volcano", categories=["Volcanoes", "Hazards", "Landforms"])
    triples.article("Etna", categories=["Volcanoes"]).article("Cliff", categories=["Hazards", "Landforms"])

    assert list(explored(triples, {"Volcano": 1})) == ["Etna", "Cliff"]


def test_a_hub_that_everything_links_to_does_not_win():
    parts = ["Leaf", "Stem", "Root", "Bud"]
    triples = Triples().article("America")
    for title in parts:
        triples.article(title, links=["America", *parts])

    assert list(explored(triples, {"Leaf": 1, "Stem": 1})) == ["Bud", "Root", "America"]


def test_ten_features_are_followed_the_common_and_the_rare_first():
    names = "ABCDEFGHIJKL"
    triples = Triples().article("Leaf", categories=names).article("Root", categories="L")
    for name in names:
        triples.article(f"In {name}", categories=[name])

    def followed(*arguments, **options):
        return {title[-1] for title in explored(triples, *arguments, **options)} & set(names)

    assert followed() == set("ABCDEFGHIJ")
    assert followed({"Leaf": 1, "Root": 1}) == set("ABCDEFGHIL")
    assert followed(rarity=lambda key: 2 if key == category("K").key else 1) == set("ABCDEFGHIK")
    assert followed(rarity=lambda key: 0) == followed()


def test_a_light_seed_still_adds_its_best_feature():
    names = [f"Group {number}" for number in range(40)]
    triples = Triples().article("Leaf", categories=names).article("Jazz", categories=["Music"])
    for name in [*names, "Music"]:
        triples.article(f"In {name}", categories=[name])

    found = explored(triples, {"Leaf": 2, "Jazz": 1})

    assert len(found) == 11
    assert list(found)[-1] == "In Music"


def test_vectors_choose_and_weigh_the_fifty_neighbours():
    titles = [f"Part {number:02}" for number in range(70)]
    triples = Triples().article("Leaf", links=titles)
    for title in titles:
        triples.article(title)
    vectors = {title: np.array([20 + number, 50.0]) for number, title in enumerate(titles)}
    vectors |= {"Leaf": np.array([1.0, 0]), "Part 00": np.array([-1.0, 0])}

    assert list(explored(triples)) == titles[:50]
    assert list(explored(triples, exclude=titles[:50])) == titles[50:]
    assert list(explored(triples, vector_of=vectors.get)) == titles[:19:-1]


def test_an_article_without_a_usable_vector_ranks_between_the_near_and_the_far():
    vectors = {"Leaf": [1, 0], "Near": [2, 1], "Far": [0, 1], "Zero": [0, 0], "Absent": None}
    triples = Triples().article("Leaf", links=vectors)
    for title in vectors:
        triples.article(title)

    assert list(explored(triples, vector_of=vectors.get)) == ["Near", "Absent", "Zero", "Far"]


@pytest.mark.parametrize("seeds", [{"Unknown": 1}, {"Leaf": 0}, {"Leaf": -1}, {"Leaf": float("nan")}])
def test_without_a_usable_seed_there_is_nothing(seeds):
    assert not explored(chain("Leaf", "Stem"), seeds)
    assert explored(chain("Leaf", "Stem"), seeds | {"Leaf": 1})


def test_another_language_is_explored_in_its_own_chapter():
    triples = Triples(Edition("de")).article("Blatt", categories=["Pflanzenorgan"], links=["Kategorie:Grün"])
    triples.article("Blüte", categories=["Pflanzenorgan"], summary="Ein Spross.").article("Kategorie:Grün")

    (finding,) = explored(triples, {"Blatt": 1}).values()

    assert (finding.path[1], finding.summary) == (Step("Blüte", "category", "Pflanzenorgan"), "Ein Spross.")


@pytest.mark.parametrize(("score", "order"), [(6, "acb"), (4.5, "abc")])
def test_diversity_is_worth_three_sevenths_of_the_best_score(score, order):
    # After a, its twin b is worth 0.7 · 0.9 − 0.3 = 0.33, and c is worth 0.42 or 0.315.
    scores, features = {"c": score, "b": 9, "a": 10}, {"a": {1, 2}, "b": {1, 2}, "c": {3}}

    assert diversified(scores, scores.get, features.get, 5) == list(order)
    assert diversified(scores, scores.get, features.get, 2) == list(order[:2])


def test_diversifying_copes_with_nothing_and_with_zeros():
    assert diversified([], float, set, 3) == []
    assert diversified("ba", lambda item: 0, lambda item: set(), 3) == ["b", "a"]


def test_jaccard_as_in_the_worked_example():
    assert jaccard(set("abc"), set("bcde")) == 0.4
    assert jaccard(set(), set()) == 0


def test_features_that_differ_have_different_keys():
    objects = [Edition().iri("Paris"), Edition("de").iri("Paris"), "http://example.org/Paris"]
    predicates = [SUBJECT, DBO + "birthPlace", "http://example.org/birthPlace"]

    assert len({Feature(predicate, iri).key for predicate in predicates for iri in objects}) == 9


@pytest.mark.parametrize(
    ("upkeep", "subject"),
    [
        ("Articles containing video clips", "Articles of Confederation"),
        ("Wikipedia medicine articles ready to translate", "Wikipedia"),
        ("Botany stubs", "Botany"),
        ("1867 births", "Multiple births"),
        ("Living people", "Living fossils"),
    ],
)
def test_maintenance_categories_are_told_from_subjects(upkeep, subject):
    assert is_maintenance(upkeep)
    assert not is_maintenance(subject)


@pytest.mark.parametrize(
    ("page", "article"),
    [
        ("1984", "1984 Summer Olympics"),
        ("44 BC", "3D printing"),
        ("19th century", "19th-century philosophy"),
        ("May 4", "May Fourth Movement"),
        ("List of rivers", "Index of refraction"),
        ("Template:Plants", "Star Trek: Voyager"),
    ],
)
def test_lists_and_dates_are_told_from_articles(page, article):
    assert not is_readable(page)
    assert is_readable(article)
