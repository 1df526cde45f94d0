"""Telling what is derived from posts that some have changed, in the transaction that changes them."""

from collections.abc import Iterable

from crokodil.core import bulk
from crokodil.library.models import PublicChange, Withdrawal

NO_POST = 0
"""Announcing this asks for a new snapshot, and changes nothing else."""


def announce(*, public: Iterable[int], withdrawn: Iterable[int] = ()) -> None:
    """By id: those that are or were shared with everyone, and those now kept from all others."""
    bulk.insert(PublicChange, ["post_id"], zip(public))
    bulk.insert(Withdrawal, ["post_id"], zip(withdrawn))
