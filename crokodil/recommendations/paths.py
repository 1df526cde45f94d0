"""A path through DBpedia in words."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from recommender.knowledge.exploration import Step


def in_words(path: Sequence[Step]) -> str:
    """Such as: “Photosynthesis” links to “Leaf”, which is linked from “Stoma”."""
    hops = [_("%(tie)s “%(title)s”") % {"tie": tie_in_words(step), "title": step.title} for step in path[1:]]
    return f"{_('“%s”') % path[0].title} {_(', which ').join(hops)}"


def tie_in_words(step: Step) -> str:
    if step.via == "category":
        return _("shares the category “%s” with") % step.label
    if step.via == "feature":
        return _("shares “%s” with") % step.label
    if step.via == "backlink":
        return _("is the %s of") % step.label if step.label else _("is linked from")
    return _("has the %s") % step.label if step.label else _("links to")
