import numpy as np

from recommender.sparse import ABSENT
from recommender.usage.sessions import Log, Sessions


def log_of(*sittings, users=None):
    """Each sitting is by another user, a day after the last. A letter is a resource, and a dot is none."""
    events = [
        (users[number] if users else number, ABSENT if letter == "." else ord(letter), number * 86_400 + step)
        for number, sitting in enumerate(sittings)
        for step, letter in enumerate(sitting)
    ]
    return Log(*np.array(events, dtype=np.int64).reshape(-1, 3).T)


def sessions_of(*sittings, users=None):
    return Sessions.of(log_of(*sittings, users=users))


def spelled(resources):
    return "".join(map(chr, resources))


def by_letters(sessions, matrix):
    """From two letters to their cell, where that is not zero."""
    letters = spelled(sessions.resources)
    return {
        letters[row] + letters[column]: matrix[row, column]
        for row, column in zip(*matrix.nonzero(), strict=True)
    }
