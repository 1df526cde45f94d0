"""Each method's part of a score, in a learner's words."""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

_LABELS = {
    "content": _("Similar content"),
    "ease": _("Saved or tagged alike"),
    "rp3beta": _("People who save alike"),
    "tags": _("Matching tags"),
    "folkrank": _("Linked by tags and people"),
    "friends": _("Saved by friends"),
    "teammates": _("Saved by teammates"),
    "trend": _("Popular lately"),
    "usage": _("Used together"),
    "dbpedia": _("Linked in Wikipedia and DBpedia"),
}


class Share(NamedTuple):
    label: str
    percent: int


def label_of(method: str) -> str:
    return str(_LABELS.get(method, method))


def in_percent(shares: Mapping[str, float]) -> list[Share]:
    """Largest first. They add up to 100: what rounding down leaves over goes to the largest remainders."""
    total = sum(shares.values())
    exact = {name: 100 * share / total for name, share in shares.items() if share}
    whole = {name: int(percent) for name, percent in exact.items()}
    for name in sorted(exact, key=lambda name: whole[name] - exact[name])[: 100 - sum(whole.values())]:
        whole[name] += 1
    return [
        Share(label_of(name), whole[name]) for name in sorted(exact, key=lambda n: -exact[n]) if whole[name]
    ]
