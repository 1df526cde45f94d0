"""What every scorer, and the blend of them, promises."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.about import About, Space, compact
from recommender.collaborative.rules import Rules
from recommender.corpus import Kind, Part, Post
from recommender.methods import SCORERS, SHIPPED
from recommender.model import Model, UnreadableModelError
from recommender.query import Activities, Filing, Query
from recommender.scoring import Link
from recommender.usage.relations import Relations
from recommender.usage.sessions import Log
from recommender.words import split_words, stem

every_scorer = pytest.mark.parametrize("name", SCORERS)

users, resources, tags = st.integers(1, 4), st.integers(1, 12), st.integers(1, 4)
texts = st.lists(st.sampled_from(["lava", "ash", "cell", "cells", "rome", "senate", "the"]), max_size=5).map(
    " ".join
)

_DIRECTIONS = {
    "lava": [9, 1, 0],
    "ash": [7, 0, 3],
    "magma": [9, 2, 0],
    "cell": [0, 9, 1],
    "senate": [0, 1, 9],
}


def about(text):
    """A concept and a direction for some of its words."""
    known = [word for word in text.split() if word in _DIRECTIONS]
    vector = compact(np.sum([_DIRECTIONS[word] for word in known], axis=0)) if known else None
    concepts = {word.title(): known.count(word) for word in known}
    return About(
        concepts,
        [f"Category:{word[-1]}" for word in set(known)],
        dict.fromkeys(Space, vector) if known else {},
    )


def read(post):
    return replace(post, about=about(post.text), site=f"site{post.resource % 3}")


corpora = st.lists(
    st.tuples(st.none() | users, resources, st.sets(tags, max_size=3), texts, st.sampled_from([1, 2, 90])),
    min_size=4,
    max_size=16,
    unique_by=lambda post: post[:2],
).map(lambda posts: [read(Post(id, *post, day=day)) for id, (*post, day) in enumerate(posts)])


def used(*sittings):
    events = [(user, resource, 0) for user, sitting in enumerate(sittings) for resource in sitting]
    return Relations.fit(Log(*np.array(events).T), min_learners=1)


LOGS = [used([1, 2, 3, 4], [4, 2, 5], [7, 8, 13]), used([1, 3, 5, 7, 9, 11], [12, 10, 8, 6, 4, 2, 1])]
queries = st.builds(
    Query,
    learner=st.none() | users,
    friends=st.sets(users, max_size=2),
    teammates=st.sets(users, max_size=2),
    seeds=st.dictionaries(resources, st.sampled_from([1, 2]), max_size=2),
    topic=texts,
    tags=st.sets(tags, max_size=1),
    dislikes=st.dictionaries(resources, st.just(1), max_size=1),
    activity=st.none() | st.integers(1, 3),
    usage=st.sampled_from([(), LOGS[:1], LOGS]),
    sitting=st.lists(resources, max_size=3),
).map(lambda query: replace(query, about=about(query.topic)))


@pytest.fixture(autouse=True)
def _rules_need_one_learner(monkeypatch):
    monkeypatch.setattr(Rules, "min_learners", 1)


def with_activities(query, posts):
    """Two posts in three are filed, in a tree of two activities or in a third."""
    filings = [Filing(p.id, p.user, p.resource, 1 + p.id % 4) for p in posts if p.user and p.id % 4 < 3]
    return replace(query, activities=Activities(filings, {2: 1}, [(1, 1), (2, 3)]))


PLANTED = [
    Post(1, 1, 1, [1], "lava and magma"),
    Post(2, 2, 1, [1], "lava and magma"),
    Post(3, 2, 2, [1], "magma chambers"),
    Post(4, 3, 3, [2], "the roman senate"),
    Post(5, 3, 4, [2], "roman emperors"),
]
PLANTED = list(map(read, PLANTED))


def scores_by_resource(recommender, name, query):
    values, corpus = recommender.scores(query, name).values, recommender.corpus
    nodes = np.flatnonzero((corpus.kinds == Kind.RESOURCE) & ~np.isnan(values))
    return {corpus.id_of(node): values[node] for node in nodes}


FOR_ANY = [
    "content",
    "tfidf",
    "concepts",
    *Space,
    "folkrank",
    "gfolkrank",
    "ascore",
    "grank",
    "ainheritscore",
]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        (
            Query(learner=1, friends=[2], teammates=[2]),
            [*FOR_ANY, "ease", "rp3beta", "tags", "friends", "teammates"],
        ),
        (Query(seeds={1: 1}), [*FOR_ANY, "ease", "rp3beta"]),
        (Query(seeds={1: 1}, usage=[used([1, 2], [3, 4])]), ["usage"]),
        (Query(sitting=[1], usage=[used([1, 2], [3, 4])]), ["usage"]),
        (Query(topic="magma", tags=[1], about=about("magma")), [*FOR_ANY, "tags"]),
    ],
)
def test_it_finds_the_planted_neighbour_and_nothing_else(query, names):
    recommender = Model.fit(PLANTED).recommender()

    for method in [*names, SHIPPED]:
        assert [item.resource for item in recommender.recommend(query, exclude=[1], method=method)] == [2], (
            method
        )


@pytest.mark.parametrize("name", [name for name, scorer in SCORERS.items() if not scorer.only_supports])
@pytest.mark.parametrize("posts", [[], PLANTED])
def test_unknown_ids_and_words_give_nothing(name, posts):
    query = Query(
        learner=99, friends=[99], activity=9, seeds={99: 1}, topic="zzz", tags=[99], dislikes={98: 1}
    )
    query = replace(query, usage=LOGS, sitting=[99, 13])

    assert Model.fit(posts).recommender().recommend(query, method=name) == []


@every_scorer
@settings(max_examples=30)
@given(posts=corpora, query=queries, data=st.data())
@pytest.mark.long
def test_correcting_a_fitted_model_equals_fitting_afresh(name, posts, query, data):
    fates = data.draw(st.tuples(*[st.sampled_from(["kept", "added", "removed", "edited"])] * len(posts)))
    before = [
        read(Post(post.id, post.user, post.resource, [4], "an older text on ash", day=500))
        if fate == "edited"
        else post
        for post, fate in zip(posts, fates, strict=True)
        if fate != "added"
    ]

    def those(*wanted):
        return [post for post, fate in zip(posts, fates, strict=True) if fate in wanted]

    corrected = Model.fit(before).recommender(
        [Part.of(those("added")), Part.of(those("edited"))], [p.id for p in those("removed", "edited")]
    )
    afresh = Model.fit(those("kept", "added", "edited")).recommender()

    query = with_activities(query, those("kept", "added", "edited"))
    expected = pytest.approx(scores_by_resource(afresh, name, query), abs=1e-9)
    assert scores_by_resource(corrected, name, query) == expected
    for options in ({"method": name}, {"surprise": 0.5}):
        assert corrected.recommend(query, **options) == afresh.recommend(query, **options)


@every_scorer
@settings(max_examples=60)
@given(posts=corpora, query=queries)
def test_every_piece_of_evidence_is_true_of_the_posts_that_it_cites(name, posts, query):
    half = len(posts) // 2
    recommender = Model.fit(posts[:half]).recommender([Part.of(posts[half:])], removed=[0])
    query = with_activities(query, posts[1:])
    own = {post.resource for post in posts[1:] if query.learner and post.user == query.learner}

    for item in recommender.recommend(query, exclude=own, method=name):
        [evidence] = item.evidence
        cited = [posts[id] for id in evidence.posts]
        of_item = [post for post in cited if post.resource == item.resource]
        of_anchor = [post for post in cited if post.resource == evidence.anchor]
        assert 0 not in evidence.posts
        assert of_item
        anchors = {*query.seeds, *own, *(query.sitting if name == "usage" else ())}
        assert evidence.anchor is None or (of_anchor and evidence.anchor in anchors)
        match evidence.link:
            case Link.WORDS:
                source = " ".join(post.text for post in of_anchor) or query.topic
                assert set(evidence.words) <= set(split_words(" ".join(post.text for post in of_item)))
                assert set(map(stem, evidence.words)) <= set(map(stem, split_words(source)))
                assert evidence.words
            case Link.CONCEPTS:
                sources = [post.about for post in of_anchor] or [query.about]
                for found in (sources, [post.about for post in of_item]):
                    assert set(evidence.concepts) <= {title for each in found for title in each.concepts}
                assert evidence.concepts
            case Link.MEANING | Link.NEAR_CONCEPTS:
                assert all(post.about.vectors for post in cited)
                assert evidence.anchor or query.about.vectors
            case Link.TAG | Link.OWN_TAG | Link.TOPIC_TAG:
                assert all(evidence.tag in post.tags for post in cited)
                assert evidence.link != Link.OWN_TAG or cited[1].user == query.learner
                assert evidence.link != Link.TOPIC_TAG or evidence.tag in query.tags
            case Link.SAVER | Link.TAGGER:
                assert {post.user for post in cited} == {evidence.user}
                assert evidence.link == Link.SAVER or evidence.tag in cited[1].tags
            case Link.RULE:
                assert evidence.tag in cited[0].tags
                for post, cause in zip(cited[1:], evidence.causes, strict=True):
                    assert (post.user, cause in post.tags) == (query.learner, True)
            case Link.FRIEND | Link.TEAMMATE:
                assert cited[0].user == evidence.user
                assert evidence.user in (query.friends if evidence.link == Link.FRIEND else query.teammates)
            case Link.FILED:
                assert (
                    cited[0].id,
                    evidence.user,
                    item.resource,
                    evidence.activity,
                ) in query.activities.filings
            case Link.USED_WITH:
                assert any(item.resource in dict(log.used_with(evidence.anchor)) for log in query.usage)
            case Link.OPENED_NEXT:
                following = [each for log in query.usage for each in log.opened_next(evidence.anchor)]
                assert any(each.moves for each in following if each.resource == item.resource)
                assert evidence.anchor in query.sitting
            case Link.POPULAR:
                assert len(cited) == 1
            case unknown:
                pytest.fail(f"This test does not know {unknown} yet.")


def stored(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


@settings(max_examples=30)
@given(posts=corpora, query=queries)
def test_a_stored_model_recommends_the_same(posts, query):
    model = Model.fit(posts)

    loaded = Model.load(io.BytesIO(stored(model)))

    assert loaded.recommender().recommend(query) == model.recommender().recommend(query)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:500], lambda b: b.replace(b"magma", b"mXgma")]
)
def test_a_damaged_file_is_refused(damage):
    with pytest.raises(UnreadableModelError):
        Model.load(io.BytesIO(damage(stored(Model.fit(PLANTED)))))
