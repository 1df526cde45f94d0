"""Editing many posts of one owner, in short transactions."""

from collections.abc import Callable, Sequence

from django.db import transaction

from crokodil.accounts.models import User
from crokodil.core.turns import in_turns
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.models.posts import PostQuerySet

MAX_POSTS = 20_000
"""How many posts one request may change."""
_CHANGED_AT_ONCE = 100  # Few, since a post's whole text is indexed again with its tags.


def change_many(
    owner: User,
    among: PostQuerySet,
    ids: Sequence[int],
    edit: Callable[[list[Change]], None],
    *,
    by_owner: bool = True,
) -> int:
    """Edit those with these ids among some of the owner's posts, a batch at a time.

    Return how many that changed.
    """
    count = 0
    for some in in_turns(ids, _CHANGED_AT_ONCE):
        with transaction.atomic():
            writer.lock(owner)
            changes = Change.load(among.filter(id__among=some))
            edit(changes)
            count += len(writer.write(owner, changes, by_owner=by_owner))
    return count
