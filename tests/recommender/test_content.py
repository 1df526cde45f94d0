"""The sentence model, the mix of likenesses, and how discoveries are placed in a round."""

import numpy as np
import pytest

from recommender.about import About, compact
from recommender.collaborative.rules import Rules
from recommender.content import mix
from recommender.content.sentences import SentenceModel, UnusableModelError
from recommender.corpus import Kind, Post
from recommender.discovery import mingled
from recommender.model import Model
from recommender.query import Query
from recommender.sources.models import model_folder
from recommender.sources.service import ServiceError


@pytest.fixture(scope="module")
def model(minilm):
    return SentenceModel(minilm)


def test_a_texts_vector_is_a_unit_that_no_other_text_changes(model):
    plants, light, rome, blank = model.embed(
        ["How plants make sugar", "Photosynthesis", "Roman emperors " * 900, " "]
    )

    assert np.array_equal(plants, model.embed(["How plants make sugar"])[0])
    assert [np.linalg.norm(vector) for vector in (plants, rome, blank)] == pytest.approx([1, 1, 0])
    assert plants @ light > plants @ rome + 0.3


def test_the_end_of_a_long_text_counts(model):
    start = "The senate of the Roman republic met in the forum. " * 60
    alone, with_end, end = model.embed([start, start + "Lava flows from a volcano. " * 100, "Volcanoes"])

    assert with_end @ end > alone @ end + 0.1


@pytest.mark.parametrize(
    ("text", "can"),
    [
        ("Mitochondria are the organelles in which aerobic respiration makes most of a cell's ATP", True),
        ("Gödel", True),
        ("Die Zellatmung findet in den Mitochondrien statt, wo Zucker mit Sauerstoff abgebaut wird", False),
        ("Почта", False),
        ("光合作用", False),
        ("光合作用的过程\nwiki article", False),
        ("Aufbau der Zelle", False),
        ("Vulkanausbruch", False),
        ("Stanford lectures on YouTube", True),
        ("1234", False),
    ],
)
def test_an_english_model_reads_only_english(model, text, can):
    assert model.can_read(text) is can


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(ServiceError, match="nobody/nothing has not been downloaded"):
        model_folder("nobody/nothing", offline=True)
    with pytest.raises(UnusableModelError, match="does not hold"):
        SentenceModel(model_folder(str(tmp_path)))


def pointing(id, vector, **more):
    return Post(id, None, id, about=About(vectors={"meaning": compact(np.array(vector, float))}), **more)


def ranking(posts, query, method="content"):
    return [
        item.resource for item in Model.fit(posts).recommender().recommend(query, method=method, limit=30)
    ]


def test_meaning_is_the_centred_cosine():
    vectors = np.random.default_rng(0).normal(1, 1, (40, 8))
    recommender = Model.fit(pointing(id, vector) for id, vector in enumerate(vectors)).recommender()
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    centred = units - units.sum(axis=0) / 60
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    query = centred[0] + 2 * centred[1]

    values = recommender.scores(Query(seeds={0: 1, 1: 2}), "meaning").values
    values = values[recommender.corpus.nodes_of(Kind.RESOURCE, range(40))]

    known = ~np.isnan(values)
    assert known.sum() > 20
    assert values[known] == pytest.approx(
        np.maximum(centred @ query / np.linalg.norm(query), 0)[known], abs=0.025
    )


def test_diffusion_lowers_a_resource_that_belongs_to_another_group(monkeypatch):
    """20 is a little nearer to the query than 10, but has closer neighbours of its own."""
    axes = np.eye(24)
    ours = [pointing(n, 3 * axes[0] + axes[n] * (1.5 + (n == 10))) for n in range(3, 11)]
    theirs = [pointing(n, 1.5 * axes[0] + 3 * axes[1] + 0.3 * axes[n]) for n in range(11, 20)]
    posts = [pointing(1, axes[0] + 0.3 * axes[2]), *ours, *theirs, pointing(20, 3 * axes[0] + 2.2 * axes[1])]
    posts += [pointing(n, -axes[0] - axes[1]) for n in range(30, 48)]

    diffused = ranking(posts, Query(seeds={1: 1}))
    monkeypatch.setattr(mix, "FOR_TITLES", mix.FOR_TITLES._replace(diffused=0))
    plain = ranking(posts, Query(seeds={1: 1}))

    assert plain.index(20) < plain.index(10)
    assert diffused.index(20) > diffused.index(10)


def test_the_same_site_helps_only_what_is_related_anyway():
    texts = {1: "lava", 2: "lava", 3: "lava", 4: "senate"}
    posts = [Post(id, None, id, text=text, site="other" if id == 2 else "ours") for id, text in texts.items()]

    assert ranking(posts, Query(seeds={1: 1})) == [3, 2]


def test_the_rules_cold_start_compares_dbpedia_features(monkeypatch):
    """The worked example: the rule py → db has confidence 0.5, and F(r1), F(r3) a Jaccard index of 0.4."""
    monkeypatch.setattr(Rules, "min_learners", 1)
    py, db = 1, 2
    saves = [(1, 1, [py]), (2, 1, [py]), (2, 2, [py, db]), (2, 3, [py]), (3, 3, [db])]
    features = {1: "abc", 2: "", 3: "bcde"}
    posts = [Post(id, *save, about=About(features=list(features[save[1]]))) for id, save in enumerate(saves)]
    recommender = Model.fit(posts).recommender()

    values = recommender.scores(Query(learner=1), "rules").values

    assert values[recommender.corpus.nodes_of(Kind.RESOURCE, [2, 3])] == pytest.approx(
        [0.353553, 0.2], abs=1e-6
    )


@pytest.mark.parametrize(
    ("ranked", "discovered", "places", "round"),
    [
        (12, 9, 2, "rrdrrrrdrr"),
        (12, 9, 0, "r" * 10),
        (3, 9, 2, "rdddrdddrd"),
        (12, 1, 5, "rrrrrdrrrr"),
        (1, 1, 2, "rd"),
    ],
)
def test_discoveries_are_spread_over_a_round_and_fill_it_up(ranked, discovered, places, round):
    assert "".join(mingled("r" * ranked, "d" * discovered, places)) == round
