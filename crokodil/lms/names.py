"""Finding learners' names in what a class would be shown."""

from collections.abc import Iterable

from crokodil.core.text import caseless


def names_any(title: str, names: Iterable[str]) -> bool:
    """Say whether a title holds one of these caseless names. A name of one word could mean anything."""
    folded = caseless(title)
    return any(" " in name and name in folded for name in names)
