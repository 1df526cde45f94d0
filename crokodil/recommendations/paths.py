"""A path through DBpedia in words."""

from collections.abc import Sequence
from itertools import pairwise

from django.utils.translation import gettext as _

from crokodil.recommendations.picks import Ground, Role
from recommender.knowledge.exploration import Step


def reason(ground: Ground, anchor: str, *, item_is_article: bool, anchor_is_article: bool) -> str:
    """`anchor` is how the resource that the path sets out from is spoken of."""
    facts = {"anchor": anchor, "path": in_words(ground.path), "hops": _hops(ground.path)}
    about = "" if item_is_article else _("About “%s”.") % ground.path[-1].title
    if len(ground.path) == 1:
        return about or _("Wikipedia’s article on the topic.")
    if ground.anchor is None:
        way = _("From the topic: %(path)s.")
    elif not anchor_is_article:
        way = _("Starting at %(anchor)s: its concept %(path)s.")
    else:
        way = (
            _("%(anchor)s, %(hops)s.")
            if ground.role == Role.RATED
            else _("Starting at %(anchor)s: %(path)s.")
        )
    return f"{about} {way % facts}".strip()


def in_words(path: Sequence[Step]) -> str:
    """Such as: “Photosynthesis” links to “Leaf”, which is linked from “Stoma”."""
    return _("“%(title)s” %(hops)s") % {"title": path[0].title, "hops": _hops(path)}


def _hops(path: Sequence[Step]) -> str:
    hops = ({"tie": tie_in_words(before, step), "title": step.title} for before, step in pairwise(path))
    return _(", which ").join(_("%(tie)s “%(title)s”") % hop for hop in hops)


def tie_in_words(before: Step, step: Step) -> str:
    if step.via == "category" and step.label == before.title:
        return _("is the category of")
    if step.via == "category":
        return _("shares the category “%s” with") % step.label
    if step.via == "feature":
        return _("shares “%s” with") % step.label
    if step.via == "backlink":
        return _("is the %s of") % step.label if step.label else _("is linked from")
    return _("has the %s") % step.label if step.label else _("links to")
