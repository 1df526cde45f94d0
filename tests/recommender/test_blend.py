import random

import pytest

from recommender import learning, methods
from recommender.corpus import Post
from recommender.evaluation.folksonomy import Folksonomy
from recommender.explore import next_query, profile_query
from recommender.methods import Recipe
from recommender.model import Model
from recommender.query import Query
from tests.recommender.test_contract import PLANTED


def resources(items):
    return [item.resource for item in items]


def test_shares_add_up_and_the_first_reason_is_from_the_largest():
    [item] = (
        Model.fit(PLANTED)
        .recommender()
        .recommend(Query(learner=1), exclude=[1], method={"content": 1, "rp3beta": 3})
    )

    assert item.shares == {"rp3beta": 0.75, "content": 0.25}
    assert [evidence.link for evidence in item.evidence] == ["saver", "concepts"]


def test_a_method_that_is_switched_off_has_no_share():
    recommender, query = Model.fit(PLANTED).recommender(), Query(learner=1)

    [usual], [without] = (
        recommender.recommend(query, exclude=[1], method=Recipe(switched_off=off)) for off in ([], ["ease"])
    )

    assert usual.shares.keys() - without.shares.keys() == {"ease"}


@pytest.mark.parametrize(
    "posts",
    [
        [Post(1, 1, 1), Post(2, 2, 1), Post(3, 2, 2), Post(4, 3, 3)],
        [Post(1, 1, 1, [1]), Post(2, 2, 2, [1]), Post(3, 3, 3, [2])],
        [Post(1, 1, 1, text="lava"), Post(2, None, 2, text="lava"), Post(3, None, 3, text="rome")],
    ],
    ids=["saves", "tags", "text"],
)
def test_any_one_kind_of_evidence_is_enough(posts):
    assert resources(Model.fit(posts).recommender().recommend(Query(learner=1), exclude=[1])) == [2]


def test_surprise_brings_forward_what_is_unlike_the_rest():
    texts = ["lava ash crater", "lava ash crater", "lava ash crater", "lava ash iceland geyser"]
    recommender = Model.fit(Post(n, None, n, text=text) for n, text in enumerate(texts)).recommender()

    lists = [resources(recommender.recommend(Query(topic="lava ash"), limit=2, surprise=s)) for s in (0, 1)]

    assert lists == [[0, 1], [0, 3]]


def test_many_likes_in_a_round_outweigh_a_library_and_one_does_not():
    origin = profile_query(1, posts=30, stars={})

    one, six = (sum(next_query(origin, [dict.fromkeys(range(n), 5)]).seeds.values()) for n in (1, 6))

    assert 10 * one < origin.learner_weight < six


def crowd(*, follows_words):
    """Each saves from their topic's pages. The last is such a page, or else one that shares a rare word."""
    rng, posts, people = random.Random(0), [], 120
    for user in range(people):
        pages = rng.sample(range(user % 3 * 20, user % 3 * 20 + 20), 4)
        saved = [1000 + user, *pages[:3], 2000 + user if follows_words else pages[3]]
        for day, page in enumerate(saved):
            tags, text = ([user % 3], "") if page < 1000 else ([], f"word{user}")
            posts.append(Post(6 * user + day, user, page, tags, text, day=day))
        posts.append(Post(6 * user + 5, None, 2000 + user, text=f"word{user}" if follows_words else ""))
    return Folksonomy(posts)


def test_learned_weights_are_adopted_only_where_they_win(monkeypatch):
    assert learning.relearn(crowd(follows_words=True)) is None  # Too few people to tell.
    monkeypatch.setattr(learning, "CROWD", 100)
    monkeypatch.setattr(learning, "LEAST_USERS", 100)

    unusual, usual = (learning.relearn(crowd(follows_words=follows)) for follows in (True, False))

    assert (unusual.wins, usual.wins) == (True, False)
    assert unusual.weights["content"] > 2 * methods.IN_A_CROWD["content"]


def test_a_genre_ties_less_than_a_subject():
    genre = {"tag_weights": {2: 0.25}}
    posts = [
        Post(1, None, 1, [1, 2], **genre),
        Post(2, None, 2, [2], **genre),
        Post(3, None, 3, [1]),
        Post(4, None, 4, [1]),
    ]

    assert resources(Model.fit(posts).recommender().recommend(Query(seeds={1: 1}))) == [3, 4, 2]


def test_a_text_with_half_of_a_name_is_no_answer():
    posts = [Post(1, None, 1, text="marie antoinette versailles"), Post(2, None, 2, text="versailles")]
    recommender = Model.fit(posts).recommender()

    found = [resources(recommender.recommend(Query(topic=t))) for t in ("antoinette", "marie curie")]

    assert found == [[1], []]
