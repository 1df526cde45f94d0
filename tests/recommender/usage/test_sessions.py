import numpy as np
import pytest

from recommender.sparse import ABSENT
from recommender.usage.sessions import LONGEST, Log, Sessions, sittings
from tests.recommender.usage.logs import log_of, sessions_of, spelled


def listed(sessions):
    numbers = np.unique(sessions.numbers)
    return [spelled(sessions.resources[sessions.entries[sessions.numbers == number]]) for number in numbers]


def timed(letters, minutes, tasks=None):
    log = log_of(letters)
    return Log(log.users, log.resources, np.array(minutes) * 60, tasks and np.array(tasks))


def test_a_pause_of_more_than_an_hour_ends_a_session():
    assert listed(Sessions.of(timed("AABCD", [540, 545, 605, 666, 670]))) == ["AB", "CD"]


def test_an_event_without_a_resource_keeps_a_sitting_going():
    assert listed(Sessions.of(timed("A.B", [0, 50, 100]))) == ["AB"]
    assert listed(Sessions.of(timed("AB", [0, 100]))) == []


def test_another_task_is_another_session():
    assert listed(Sessions.of(timed("ABCD", [0, 1, 2, 3], tasks=[7, 7, 8, 8]))) == ["AB", "CD"]


def test_events_at_the_same_time_keep_the_order_of_the_log():
    log = Log(np.array([2, 1, 2, 1, 2]), np.arange(5), np.array([9, 5, 3, 5, 3]))

    assert [each.tolist() for each in sittings(log)] == [[1, 3, 2, 4, 0], [0, 0, 1, 1, 1]]


def test_repeats_collapse_and_a_lone_entry_is_no_session():
    sessions = sessions_of("AAB.BA", "CC", "..")

    assert listed(sessions) == ["ABA"]
    assert spelled(sessions.resources) == "ABC"


def test_a_long_session_is_cut_up_without_losing_a_move():
    sessions = sessions_of("ABC" * 41)

    assert np.bincount(sessions.numbers).tolist() == [41, 41, 41]
    assert sessions.is_move.sum() == 122 > LONGEST


@pytest.mark.parametrize("users", [[1, 1, 2, 3], [2**45, 2**45, -1, 2**46]])
def test_support_counts_different_users_and_spares_the_exempt(users):
    log = log_of("ABC", "AB", "AB", "AD", users=users).supported(3, exempt=[ord("D")])

    assert spelled(log.resources[log.resources != ABSENT]) == "AAAAD"
