"""Telling whether learners have opened something, or perhaps only teachers who can see what is hidden."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.core import bulk
from crokodil.core.text import caseless
from crokodil.lms.material import Item
from crokodil.lms.models import EarlyVisit, Material
from crokodil.lms.xapi.statements import Statement
from crokodil.usage.models import Event

ENOUGH_VISITORS = 2


def opened_by_learners(group: Group, visits: Sequence[Statement], users: Mapping[str, User]) -> list[Item]:
    """Return the items that may be published.

    Moodle does not say who is a teacher. So one visitor is enough only if their name is on the class's list.
    """
    by_learners = [(each.item, each) for each in visits if each.item and not users[each.actor].is_teacher]
    listed = {caseless(name) for name in group.learners().exclude(name="").values_list("name", flat=True)}
    visitors = _early_visitors(group, [item.key for item, _visit in by_learners])
    opened = {}
    for item, visit in by_learners:
        user = users[visit.actor]
        visitors[item.key].add(user.pk)
        if (
            not visit.is_from_moodle
            or caseless(user.name) in listed
            or len(visitors[item.key]) >= ENOUGH_VISITORS
        ):
            opened[item.key] = item
    return list(opened.values())


def remember(group: Group, visits: Sequence[Statement]) -> None:
    """Note visits to what is not published, without its title or address."""
    now = timezone.now()
    rows = ((group.pk, each.item.key, each.fingerprint, now) for each in visits if each.item)
    bulk.insert_missing(EarlyVisit, ("group", "item", "fingerprint", "at"), rows)


def credit(group: Group, material: Mapping[str, Material], activity: int | None) -> None:
    """Turn the events of earlier visits to what is published now into opens."""
    waiting = EarlyVisit.objects.filter(group=group, item__among=material)
    for key in set(waiting.values_list("item", flat=True)):
        group.events.filter(fingerprint__in=waiting.filter(item=key).values("fingerprint")).update(
            action=Event.Action.OPEN, resource=material[key].resource_id, activity=activity
        )
    waiting.delete()


def _early_visitors(group: Group, keys: Collection[str]) -> defaultdict[str, set[int]]:
    items = dict(EarlyVisit.objects.filter(group=group, item__among=keys).values_list("fingerprint", "item"))
    events = group.events.filter(fingerprint__isnull=False, fingerprint__among=items, user__is_teacher=False)
    visitors = defaultdict(set)
    for fingerprint, user in events.values_list("fingerprint", "user"):
        visitors[items[fingerprint or 0]].add(user)
    return visitors
