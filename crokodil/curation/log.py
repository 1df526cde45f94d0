"""Recording what admins do."""

from collections.abc import Iterable
from itertools import islice

from crokodil.accounts.models import User
from crokodil.curation.models import Deed

NAMED = 50
"""How many links, tags or domains an entry names."""


def record(
    actor: User,
    action: Deed.Action,
    count: int,
    *,
    posts: int = 0,
    resources: Iterable[int] = (),
    tags: Iterable[int] = (),
    domains: Iterable[str] = (),
) -> Deed:
    """What changed nothing is returned, but not stored."""
    deed = Deed(actor=actor, action=action, count=count, posts=posts)
    deed.resources, deed.tags, deed.domains = (list(islice(all, NAMED)) for all in (resources, tags, domains))
    if count:
        deed.save()
    return deed
