from random import Random

import pytest

from recommender.usage.paths import common_paths, going_alike
from tests.recommender.usage.logs import sessions_of, spelled


def paths(*sittings, users=None, limit=5, **options):
    found = common_paths(sessions_of(*sittings, users=users), limit=limit, **options)
    return [(spelled(path.resources), path.learners, path.times) for path in found]


def test_a_longer_path_stands_for_its_parts():
    assert paths("ABCD", "XABCD", "ABCDY", "PQ", "PQ") == [("ABCD", (0, 1, 2), 3), ("PQ", (3, 4), 2)]


def test_learners_count_and_not_repeats():
    assert paths("AB", "AB", "AB", "PQ", "PQ", "PQ", users=[1, 1, 1, 1, 2, 2]) == [("PQ", (1, 2), 3)]


def test_going_to_and_fro_is_one_short_path():
    assert paths("ABABA", "ABABA") == [("AB", (0, 1), 4)]


def test_a_path_never_runs_from_one_sitting_into_the_next():
    assert [path for path, *_ in paths("AB", "CD", "AB", "CD", users=[1, 1, 2, 2])] == ["AB", "CD"]


def test_the_limits_hold():
    assert paths("ABCDEF", "ABCDEF", max_steps=3, limit=1) == [("ABC", (0, 1), 2)]
    assert paths("AB", "AB", min_learners=3) == paths() == []


@pytest.mark.parametrize("seed", range(5))
def test_every_path_was_taken_by_exactly_its_learners(seed):
    random = Random(seed)
    sittings = ["".join(random.sample("ABCDE", 4)) for _ in range(40)]

    found = paths(*sittings)

    assert len(found) == 5
    for path, learners, times in found:
        assert learners == tuple(user for user, sitting in enumerate(sittings) if path in sitting)
        assert times == len(learners)


@pytest.mark.parametrize("seed", range(3))
def test_companies_are_found_by_what_the_rest_of_the_class_does_not_do(seed):
    random, own = Random(seed), ["PQRS"] * 5 + ["WXYZ"] * 3 + [""] * 12
    sittings = [f"ABCDE{way}{''.join(random.sample('abcdefghijklmnop', 4))}" for way in own]

    found = going_alike(sessions_of(*sittings), limit=5)

    assert [company.learners for company in found[:2]] == [(0, 1, 2, 3, 4), (5, 6, 7)]
    assert set(spelled(found[0].resources[:3])) <= set("PQRS")
    assert going_alike(sessions_of(*sittings), limit=1) == found[:1]


@pytest.mark.parametrize("learners", [0, 2, 9])
def test_a_class_that_all_goes_one_way_has_no_companies(learners):
    assert going_alike(sessions_of(*["ABCDE"] * learners), limit=5) == []


@pytest.mark.parametrize(("own_share", "expected"), [(0.3, 4), (0, 0)])
def test_a_large_class_has_companies_only_where_some_keep_to_their_own_material(own_share, expected):
    random, users = Random(0), [user for user in range(60) for _ in range(20)]

    def sitting(user):
        first = 1000 + 10 * (1 + user % 4) * (random.random() < own_share)
        return "".join(chr(first + step) for step in sorted(random.sample(range(10), 5)))

    found = going_alike(sessions_of(*map(sitting, users), users=users), limit=9)

    assert sorted(each.learners for each in found) == [tuple(range(n, 60, 4)) for n in range(expected)]
