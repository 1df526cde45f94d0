"""What a text is about, beyond its words."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np


class Space(StrEnum):
    """The kinds of vector. The caller sees to it that all of one kind come from one model."""

    MEANING = "meaning"
    EMBEDDER = "embedder"
    UNWEIGHTED = "embedder-unweighted"


@dataclass(frozen=True, eq=False)
class About:
    concepts: Mapping[str, float] = field(default_factory=dict)
    """PageRanks by Wikipedia title, best first."""
    features: Collection[str] = ()
    """What DBpedia says of the main concepts, as the keys of `knowledge.features.Feature`."""
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    """By `Space`, as `compact` makes them."""


NOTHING = About()


def compact(vector: np.ndarray) -> np.ndarray:
    """Its direction, in a byte for each dimension. That moves a cosine by about 0.001."""
    return np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8)
