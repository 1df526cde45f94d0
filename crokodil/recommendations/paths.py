"""How Wikipedia led to an item, in a pupil's words."""

from collections.abc import Sequence
from itertools import pairwise

from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.recommendations.picks import Ground
from recommender.knowledge.exploration import Step
from recommender.scoring import Link

# For each kind of tie, a sentence, and the words that stand between the two titles in a picture.
_TIES = {
    "member": (gettext_lazy("Wikipedia lists “%(second)s” under “%(first)s”."), gettext_lazy("includes")),
    "category": (
        gettext_lazy("Wikipedia lists both “%(first)s” and “%(second)s” under “%(label)s”."),
        gettext_lazy("is listed under “%(label)s” with"),
    ),
    "feature": (
        gettext_lazy("“%(first)s” and “%(second)s” both have to do with “%(label)s”."),
        gettext_lazy("has to do with “%(label)s”, like"),
    ),
    "relation": (gettext_lazy("“%(second)s” has to do with “%(first)s”."), gettext_lazy("has to do with")),
    "link": (
        gettext_lazy("Wikipedia’s article “%(first)s” mentions “%(second)s”."),
        gettext_lazy("mentions"),
    ),
    "backlink": (
        gettext_lazy("Wikipedia’s article “%(second)s” mentions “%(first)s”."),
        gettext_lazy("is mentioned in"),
    ),
    "meaning": (
        gettext_lazy("“%(second)s” is close in meaning to “%(first)s”."),
        gettext_lazy("is close in meaning to"),
    ),
}


def reason(ground: Ground, anchor: str, *, item_is_article: bool) -> str:
    """`anchor` is how the resource that the path sets out from is spoken of."""
    about = "" if item_is_article else _("About “%s”.") % ground.path[-1].title
    if len(ground.path) == 1:
        return about or _why_it_answers(ground)
    origin = "" if ground.anchor is None else _("Follows on from %s.") % anchor
    return " ".join(filter(None, [about, origin, in_words(ground.path)]))


def _why_it_answers(ground: Ground) -> str:
    if ground.link == Link.CONCEPTS:
        return _("Wikipedia’s article on the topic.")
    if ground.link == Link.WORDS:
        words = get_text_list([_("“%s”") % word for word in ground.words], _("and"))
        return _("Speaks of %s right at its start.") % words
    return _("Its subject is close to the topic.")


def in_words(path: Sequence[Step]) -> str:
    """Give a sentence for each step, such as: Wikipedia’s article “Photosynthesis” mentions “Leaf”."""
    return " ".join(
        _TIES[_kind(before, step)][0] % {"first": before.title, "second": step.title, "label": step.label}
        for before, step in pairwise(path)
    )


def tie_in_words(before: Step, step: Step) -> str:
    return _TIES[_kind(before, step)][1] % {"label": step.label}


def _kind(before: Step, step: Step) -> str:
    if step.via == "category" and step.label == before.title:
        return "member"
    return "relation" if step.label and step.via in ("link", "backlink") else step.via
