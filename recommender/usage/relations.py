"""What one log says about its resources, fitted by a worker and stored."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recommender.sparse import ABSENT, Ints, from_arrays, prefixed, section, to_arrays
from recommender.storage import load_arrays, save_arrays
from recommender.usage.conductance import members
from recommender.usage.nearest import ranked
from recommender.usage.sessions import Log, Sessions
from recommender.usage.space import NEIGHBOURS, Space
from recommender.usage.succession import Succession

FORMAT = 2
MIN_LEARNERS = 5
_PLAIN = "resources", "vectors", "parts", "labels", "visits"


class Next(NamedTuple):
    resource: int
    score: float
    moves: int
    """How often somebody went straight to it. 0 if it is only in use now, or used near by."""


@dataclass(frozen=True, eq=False)
class Relations:
    resources: Ints
    """In ascending order. The other arrays go by places in this one."""
    vectors: np.ndarray
    parts: Ints
    """No chain of sessions links one part to another, so their vectors do not compare."""
    neighbours: csr_array
    labels: Ints
    """Each resource's topic group, or ABSENT."""
    visits: Ints
    succession: Succession

    @classmethod
    def fit(cls, log: Log, *, exempt: Collection[int] = (), min_learners: int = MIN_LEARNERS) -> "Relations":
        """Of the resources that so many users opened, or that are exempt. Others count as ABSENT."""
        log = log.supported(min_learners, exempt)
        sessions = Sessions.of(log)
        space = Space(sessions)
        neighbours, labels = space.neighbours_and_groups()
        visits = np.bincount(sessions.entries, minlength=sessions.size)
        return cls(
            sessions.resources,
            space.vectors,
            space.parts,
            neighbours,
            labels,
            visits,
            Succession.fit(log, sessions),
        )

    def __len__(self) -> int:
        return len(self.resources)

    def _place(self, resource: int) -> int | None:
        place = int(np.searchsorted(self.resources, resource))
        return place if place < len(self) and self.resources[place] == resource else None

    def used_with(self, resource: int) -> list[tuple[int, float]]:
        """Best first."""
        if (place := self._place(resource)) is None:
            return []
        others, scores = ranked(self.neighbours, place)
        return list(zip(self.resources[others].tolist(), scores.tolist(), strict=True))

    def opened_next(self, resource: int, limit: int = NEIGHBOURS) -> list[Next]:
        if (place := self._place(resource)) is None:
            return []
        others, scores, moves = self.succession.after(place, limit)
        return list(map(Next, self.resources[others].tolist(), scores.tolist(), moves.tolist()))

    def groups(self) -> list[list[int]]:
        """Topic groups of three or more, the largest first, each beginning with its most used member."""
        found = (places for places in members(self.labels) if self.labels[places[0]] != ABSENT)
        return sorted(map(self._by_use, found), key=len, reverse=True)

    def group_of(self, resource: int) -> list[int]:
        """The resource is a member. Empty if it is in no group."""
        if (place := self._place(resource)) is None or self.labels[place] == ABSENT:
            return []
        return self._by_use(np.flatnonzero(self.labels == self.labels[place]))

    def _by_use(self, places: Ints) -> list[int]:
        return self.resources[places[np.argsort(-self.visits[places], kind="stable")]].tolist()

    def cosine(self, a: int, b: int) -> float | None:
        """How alike their company is. None if either is unknown, or was never used with anything."""
        first, second = self._place(a), self._place(b)
        if first is None or second is None or not self.vectors[[first, second]].any(axis=1).all():
            return None
        if self.parts[first] != self.parts[second]:
            return 0.0
        return float(np.clip(self.vectors[first] @ self.vectors[second], -1, 1))

    def save(self, file: IO[bytes]) -> None:
        plain = {name: getattr(self, name) for name in _PLAIN}
        others = {**to_arrays("neighbours", self.neighbours), **prefixed("next", self.succession.to_arrays())}
        save_arrays(file, FORMAT, {**plain, **others})

    @classmethod
    def load(cls, file: IO[bytes]) -> "Relations":
        arrays = load_arrays(file, FORMAT, having="next.recent")
        return cls(
            **{name: arrays[name] for name in _PLAIN},
            neighbours=from_arrays("neighbours", arrays),
            succession=Succession.from_arrays(section("next", arrays)),
        )
