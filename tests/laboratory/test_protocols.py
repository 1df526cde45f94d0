from dataclasses import replace
from random import Random

import pytest

from recommender.corpus import Post
from recommender.evaluation import simulation, splits, trials
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.leave_out import LeaveOut
from recommender.evaluation.protocols import Dataset, Settings, evaluate
from recommender.evaluation.splits import Split
from recommender.evaluation.trials import MEASURES
from recommender.query import Activities, Filing


@pytest.fixture(scope="module")
def noise():
    """Nothing in it can be foretold. Each user files all their posts in an activity of their own."""
    random, posts = Random(0), []
    for user in range(1, 61):
        for resource in random.sample(range(1, 151), 8):
            tags = random.sample(range(1, 60), 2)
            posts.append(Post(len(posts) + 1, user, resource, tags, day=random.randrange(100)))
    filings = [Filing(post.id, post.user, post.resource, post.user) for post in posts]
    return Folksonomy(posts, activities=Activities(filings, {}, {(user, user) for user in range(1, 61)}))


@pytest.mark.parametrize("make", [splits.by_user, splits.by_time, simulation.random_split])
def test_a_split_keeps_neither_a_hidden_post_nor_its_filing(noise, make):
    split = make(noise)

    hidden = {(user, resource) for user, resources in split.hidden.items() for resource in resources}
    kept = {(post.user, post.resource) for post in split.train.posts}
    assert len(hidden) > 50
    assert not hidden & kept
    assert {(filing.user, filing.resource) for filing in split.train.activities.filings} == kept


def test_time_splits_hide_only_what_came_later(noise):
    days = {(post.user, post.resource): post.day for post in noise.posts}
    own, shared = splits.by_user(noise), splits.by_time(noise)

    for user, resources in own.hidden.items():
        assert max(post.day for post in own.train.posts_of[user]) <= min(days[user, r] for r in resources)
    first = min(days[user, r] for user, resources in shared.hidden.items() for r in resources)
    assert max(post.day for post in shared.train.posts) < first


def test_only_the_literal_leave_post_out_finds_a_pattern_in_noise(noise):
    settings = Settings(["post-literal", "post-strict"], ["ascore", "folkrank"], sample=25)

    literal, strict = (result.outcome for result in evaluate(Dataset(noise), settings))

    assert literal.owners == strict.owners
    assert literal.estimate("ascore", MEASURES["MAP"]).mean > 0.95
    assert strict.estimate("ascore", MEASURES["MAP"]).mean < 0.15
    assert literal.answers["folkrank"] == strict.answers["folkrank"]
    assert literal.verdicts["ascore", "folkrank"].outcome == 1


def test_leave_rt_out_hides_the_tag_from_the_text_too_and_asks_for_each_user():
    posts = [
        Post(1, 1, 10, [5, 6], "Rocks\nBasalt\nlava"),
        Post(2, 2, 10, [5], "Rocks\nbasalt"),
        Post(3, 3, 11, [5], "Columns\nbasalt"),
    ]
    leave_out = LeaveOut(Folksonomy(posts), {5: "basalt", 6: "lava"}, by_tag=True)

    result = trials.compare(leave_out.pair_trials([(10, 5)]), {"content": "content"}, seed=0, tested="MAP")

    assert result.owners == [1, 2]
    assert [answer.top for answer in result.answers["content"]] == [[11], [11]]
    assert result.unranked("content") == 2


def test_ties_fall_by_the_seed():
    train = Folksonomy([Post(number, number, number) for number in range(1, 31)])

    def top(seed):
        asked = trials.for_users(Split(train, {1: {2}}), [1])
        return trials.compare(asked, {"it": "popularity"}, seed=seed, tested="MAP").answers["it"][0].top

    assert top(1) == top(1) != top(2)


@pytest.fixture
def trail():
    """Each resource but the last shares a word with the one before. The learner has saved the first."""
    texts = ["basalt", "basalt lava", "lava magma", "magma mantle", "sonnet"]
    posts = [Post(number, None, number, text=text) for number, text in enumerate(texts, 1)]
    return Split(Folksonomy([replace(posts[0], user=1), *posts[1:]]), {1: {2, 3, 4, 5}})


def test_following_the_ratings_finds_what_the_first_list_cannot(trail):
    result = simulation.simulate(trail, "content")

    assert [point.mean for point in result.curve("precision")] == [1, 1, 1, 0, 0]
    assert [point.mean for point in result.curve("recall")] == [0.25, 0.5, 0.75, 0.75, 0.75]
    assert result.curve("f1")[0].mean == pytest.approx(0.4)
    assert (result.found.mean, result.found_extended.mean, result.gain.mean) == (3, 1, 2)


@pytest.mark.parametrize(("rates_misses", "strengths"), [(False, set()), (True, {0.5})])
def test_misses_are_rated_only_on_request(trail, monkeypatch, rates_misses, strengths):
    queries, next_query = [], simulation.explore.next_query

    def noting(*arguments):
        queries.append(next_query(*arguments))
        return queries[-1]

    monkeypatch.setattr(simulation.explore, "next_query", noting)
    simulation.simulate(replace(trail, hidden={1: {5}}), "content", rates_misses=rates_misses)

    assert len(queries) == 5
    assert set(queries[-1].dislikes.values()) == strengths
