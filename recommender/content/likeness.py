"""What the ways of comparing texts have in common."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recommender.query import Interest
from recommender.scoring import Evidence, Scorer, Scores
from recommender.sparse import Floats, Ints


class Match(NamedTuple):
    cosines: Floats
    """By node, to the query; 0 where there is nothing to compare."""
    is_related: np.ndarray
    """By node, whether that is more than any two texts have in common."""
    explain: Callable[[int], Evidence | None]
    is_unrelated: np.ndarray | bool = False
    """By node, whether it is surely about something else."""


class Likeness(Scorer):
    """The query is the weighted sum of unit vectors: the seeds', the learner's resources' and the topic's."""

    @abstractmethod
    def match(self, interest: Interest) -> Match: ...

    @abstractmethod
    def among(self, nodes: Ints) -> Floats:
        """The cosine of each pair."""

    def score(self, interest: Interest) -> Scores:
        match = self.match(interest)
        return Scores(np.where(match.is_related, match.cosines, np.nan), match.explain)
