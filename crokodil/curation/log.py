"""Recording what admins do, and naming what they did it to."""

from collections.abc import Collection, Iterable
from itertools import islice

from django.db.models import Exists, OuterRef

from crokodil.accounts.models import User
from crokodil.curation.models import Deed
from crokodil.library.models import Resource, Tag, Tagging
from crokodil.library.sharing import private_keys, shared_tags

NAMED = 50
"""How many links, tags or domains an entry names."""

_WITH_TYPED_LINKS = {
    Deed.Action.BLOCK,
    Deed.Action.UNBLOCK,
    Deed.Action.FEATURE,
    Deed.Action.UNFEATURE,
    Deed.Action.ADD,
    Deed.Action.EDIT,
    Deed.Action.READDRESS,
    Deed.Action.REMOVE,
}
"""An admin can type any address for these, so leaving one out would tell that somebody has saved it."""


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
    deed = Deed(actor=actor, actor_name=actor.username, action=action, count=count, posts=posts)
    deed.resources, deed.tags, deed.domains = (list(islice(all, NAMED)) for all in (resources, tags, domains))
    if count:
        deed.save()
    return deed


def subjects(deeds: Collection[Deed]) -> dict[int, list[str]]:
    """Name each entry's domains, links and tags, less those that are by now only on private posts."""
    resources = Resource.objects.filter(id__among={pk for deed in deeds for pk in deed.resources})
    links = {row.pk: row.key for row in resources}
    private = private_keys({row.merged_into_id or row.pk for row in resources})
    open_links = {pk: key for pk, key in links.items() if key not in private}
    named = Tag.objects.filter(id__among={pk for deed in deeds for pk in deed.tags})
    unused = named.exclude(Exists(Tagging.objects.filter(tag=OuterRef("pk"))))
    tags = {tag.pk: str(tag) for tag in [*unused, *shared_tags().filter(pk__in=named)]}

    def names(deed: Deed) -> list[str]:
        keys = links if deed.action in _WITH_TYPED_LINKS else open_links
        return list(filter(None, [*deed.domains, *map(keys.get, deed.resources), *map(tags.get, deed.tags)]))

    return {deed.pk: names(deed) for deed in deeds}
