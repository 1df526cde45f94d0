import io
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from recommender.model import Model, UnreadableModelError
from recommender.usage.relations import Relations
from recommender.usage.sessions import Log
from tests.recommender.usage.logs import log_of, spelled

A, B, C, P, X = map(ord, "ABCPX")


def wandering(seed, subjects=("ABCDEF", "PQRSTU"), count=40):
    random = Random(seed)
    return ["".join(random.sample(subjects[number % len(subjects)], 4)) for number in range(count)]


def stored(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def answers(relations):
    return relations.groups(), [
        (
            id,
            relations.used_with(id),
            relations.opened_next(id),
            relations.group_of(id),
            relations.cosine(id, A),
        )
        for id in relations.resources.tolist()
    ]


@pytest.mark.parametrize("seed", range(3))
def test_subjects_that_never_meet_are_separate_groups_without_a_neighbour_in_common(seed):
    relations = Relations.fit(log_of(*wandering(seed)))

    assert sorted(spelled(sorted(group)) for group in relations.groups()) == ["ABCDEF", "PQRSTU"]
    assert spelled(sorted(other for other, _ in relations.used_with(A))) == "BCDEF"
    assert relations.cosine(A, B) > relations.cosine(A, P) == 0


def test_a_group_begins_with_its_most_used_member():
    relations = Relations.fit(log_of(*["ACBC"] * 5))

    assert relations.groups() == [relations.group_of(B)] == [[C, A, B]]


def test_resources_far_apart_on_one_chain_are_not_used_together():
    chain = "ABCDEFGHIJKL"
    relations = Relations.fit(log_of(*(chain[at : at + 2] for at in range(11))), min_learners=1)

    assert spelled(sorted(other for other, _ in relations.used_with(A))) == "BC"


def test_what_is_opened_next_says_how_often():
    relations = Relations.fit(log_of(*["AB"] * 7, *["AC"] * 5, *["PQ"] * 5))

    first, second, *others = relations.opened_next(A)

    assert [(each.resource, each.moves) for each in (first, second)] == [(B, 7), (C, 5)]
    assert {(chr(each.resource), each.moves) for each in others} == {("P", 0), ("Q", 0)}
    assert relations.opened_next(A, limit=1) == [first]


def test_five_different_learners_are_needed_unless_a_teacher_published_it():
    log = log_of(*["AB"] * 5, *["AX"] * 9, users=[*range(5), *[1, 2, 3] * 3])

    assert spelled(Relations.fit(log).resources) == "AB"
    assert spelled(Relations.fit(log, exempt=[X]).resources) == "ABX"


def test_a_resource_of_too_few_learners_shapes_nothing():
    sittings = wandering(0)

    def fitted(letter):
        return Relations.fit(log_of(*(s[:2] + letter + s[2:] for s in sittings[:4]), *sittings[4:]))

    assert stored(fitted("X")) == stored(fitted(".")) != stored(fitted("A"))


@pytest.mark.parametrize("sittings", [[], ["."], ["A"], ["A", "B"]])
def test_a_log_without_a_move_relates_nothing(sittings):
    relations = Relations.load(io.BytesIO(stored(Relations.fit(log_of(*sittings), min_learners=1))))

    assert (relations.used_with(A), relations.groups(), relations.group_of(A)) == ([], [], [])
    assert relations.cosine(A, B) is None
    assert not any(each.moves for each in relations.opened_next(A))


def test_two_resources_with_large_ids():
    log = log_of(*["AB"] * 5)
    relations = Relations.fit(replace(log, resources=log.resources + 2**45))

    assert [other for other, _ in relations.used_with(2**45 + A)] == [2**45 + B]
    assert (len(relations), relations.used_with(A), relations.opened_next(2**46)) == (2, [], [])


def test_a_large_log_gives_the_same_twice_and_keeps_a_small_course_beside_it():
    random, sittings = np.random.default_rng(0), np.arange(12_000) // 6
    resources = 1000 + (random.integers(600, size=2000)[sittings] + random.integers(9, size=12_000)) % 600
    course = log_of(*wandering(0))
    log = Log(
        *map(
            np.append, (100 + sittings, resources, sittings), (course.users, course.resources, course.seconds)
        )
    )

    relations = Relations.fit(log)

    assert stored(relations) == stored(Relations.fit(log))
    assert all(abs(other - 1300) < 9 for other, _ in relations.used_with(1300)[:5])
    assert dict(relations.used_with(A)) == pytest.approx(dict(Relations.fit(course).used_with(A)), abs=1e-5)


def test_stored_relations_answer_the_same():
    relations = Relations.fit(log_of(*wandering(0)))

    assert answers(Relations.load(io.BytesIO(stored(relations)))) == answers(relations)


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:500], lambda b: stored(Model.fit([]))])
def test_a_damaged_or_foreign_file_is_refused(damage):
    with pytest.raises(UnreadableModelError):
        Relations.load(io.BytesIO(damage(stored(Relations.fit(log_of(*wandering(0)))))))
