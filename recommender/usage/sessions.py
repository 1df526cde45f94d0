"""From a log of events to sessions: what one learner opened in one sitting, in order."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.sparse import ABSENT, Ints, summed

GAP = 3600
"""A pause of more seconds than this ends a sitting."""
LONGEST = 50
"""A longer session is cut into equal pieces, since some methods cost the square of its length."""


@dataclass(frozen=True, eq=False)
class Log:
    """Events in the log's order, which decides between those at the same time."""

    users: Ints
    resources: Ints
    """ABSENT for an event that only keeps a sitting going, such as a search."""
    seconds: Ints
    tasks: Ints | None = None

    def take(self, events: np.ndarray) -> "Log":
        tasks = None if self.tasks is None else self.tasks[events]
        return Log(self.users[events], self.resources[events], self.seconds[events], tasks)

    def supported(self, min_learners: int, exempt: Collection[int] = ()) -> "Log":
        """With ABSENT for each resource that fewer different users opened, unless it is exempt."""
        resources, places = np.unique(self.resources, return_inverse=True)
        is_kept = count_distinct(places, self.users, len(resources)) >= min_learners
        is_kept |= np.isin(resources, np.fromiter(exempt, np.int64))
        return replace(self, resources=np.where(is_kept[places], self.resources, ABSENT))


def count_distinct(places: Ints, values: Ints, size: int) -> Ints:
    """For each place below `size`, how many different values occur with it."""
    if not len(values):
        return np.zeros(size, np.int64)
    if values.min() < 0 or values.max() >= 2**31:
        values = np.unique(values, return_inverse=True)[1]
    pairs = np.sort(places.astype(np.int64) << 31 | values)
    return np.bincount(pairs[changes(pairs)] >> 31, minlength=size)


def changes(values: np.ndarray) -> np.ndarray:
    """Whether each differs from the one before it. The first does."""
    return np.append(np.ones(min(1, len(values)), bool), values[1:] != values[:-1])


def sittings(log: Log) -> tuple[Ints, Ints]:
    """The order that sorts the log by user and time, and for each event in that order its sitting."""
    order = np.lexsort((log.seconds, log.users))
    begins = changes(log.users[order])
    begins[1:] |= np.diff(log.seconds[order]) > GAP
    if log.tasks is not None:
        begins |= changes(log.tasks[order])
    return order, np.cumsum(begins) - 1


def steps(log: Log) -> tuple[Ints, Ints]:
    """As `sittings`, but only the events that go to a resource other than the sitting's last."""
    order, numbers = sittings(log)
    has_resource = log.resources[order] != ABSENT
    order, numbers = order[has_resource], numbers[has_resource]
    kept = changes(log.resources[order]) | changes(numbers)
    return order[kept], numbers[kept]


@dataclass(frozen=True, eq=False)
class Sessions:
    """All sessions' entries, one after the other. An immediate repeat is no entry, nor is a lone one."""

    resources: Ints
    """The log's ids in ascending order, also those that are in no session."""
    entries: Ints
    """Places in `resources`."""
    numbers: Ints
    """Each entry's session, counted from 0."""
    users: Ints
    is_move: np.ndarray
    """Whether the user came from the entry before. That also holds across the cut in a long session."""

    @classmethod
    def of(cls, log: Log) -> "Sessions":
        events, numbers = steps(log)
        resources, entries = np.unique(log.resources[events], return_inverse=True)
        kept = np.bincount(numbers)[numbers] >= 2
        begins = changes(numbers[kept])
        return cls(resources, entries[kept], _pieces(begins), log.users[events[kept]], ~begins)

    @property
    def size(self) -> int:
        return len(self.resources)

    @cached_property
    def visits(self) -> csr_array:
        """By session and resource, the number of entries."""
        return summed(self.numbers, self.entries, 1, (self.numbers.max(initial=-1) + 1, self.size))

    def pairs(self, distance: int) -> Ints:
        """The entries that have another so many steps later in their session."""
        return np.flatnonzero(self.numbers[distance:] == self.numbers[:-distance])


def _pieces(begins: np.ndarray) -> Ints:
    starts, sitting = np.flatnonzero(begins), np.cumsum(begins) - 1
    lengths = np.diff(starts, append=len(begins))[sitting]
    piece = (np.arange(len(begins)) - starts[sitting]) * -(-lengths // LONGEST) // lengths
    return np.cumsum(begins | changes(piece)) - 1
