"""Activities for something that is being saved. They are only offered, since filing can share a post."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.utils.translation import gettext as _

from crokodil.library.faces import Face, faces
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Filing, Post
from crokodil.recommendations.suggestions.saving import Unsaved
from recommender.suggestions.activities import Candidate, Fit, fitting_activities

_NEAREST = 500
_READ = 500  # Characters of each description.


@dataclass(frozen=True)
class Offer:
    activity: Activity
    reason: str


def suggest_activities(unsaved: Unsaved) -> list[Offer]:
    forest, nearest = Forest.visible_to(unsaved.viewer), unsaved.saving.nearest(_NEAREST)
    filed = _filed(unsaved, forest, [*nearest, unsaved.saving.resource or 0])
    candidates = [Candidate(a.pk, a.name, a.description[:_READ], filed.get(a.pk, ())) for a in _open(forest)]
    fits = fitting_activities(unsaved.saving, nearest, candidates)
    pages = faces(unsaved.viewer, [fit.resource for fit in fits if fit.resource])
    reasons = {fit.activity: _reason(unsaved, fit, pages) for fit in fits}
    return [Offer(forest[pk], reason) for pk, reason in reasons.items() if reason]


def _open(forest: Forest) -> list[Activity]:
    """Neither done, nor part of one that is."""
    found: dict[int | None, Activity] = {}
    for activity, depth in forest.walk():
        if not activity.done and (not depth or activity.parent_id in found):
            found[activity.pk] = activity
    return list(found.values())


def _filed(unsaved: Unsaved, forest: Forest, resources: Collection[int]) -> Mapping[int, list[int]]:
    """By activity, which of these the viewer sees in it."""
    # Asked by resource, the database would go through every post of a popular link.
    seen = unsaved.saving.recommender.corpus.ids_of_posts(resources)
    still_seen = Post.objects.visible_to(unsaved.viewer).filter(id__among=seen)
    filings = Filing.objects.filter(post__in=still_seen, activity__id__among=forest.ids())
    filed = defaultdict(list)
    for activity, resource in filings.values_list("activity", "post__resource"):
        filed[activity].append(resource)
    return filed


def _reason(unsaved: Unsaved, fit: Fit, pages: Mapping[int, Face]) -> str | None:
    if fit.resource is None:
        return _("Both mention %s") % ", ".join(_("“%s”") % word for word in fit.words)
    if fit.resource == unsaved.saving.resource:
        return _("This page is filed there already")
    return _("Holds the similar “%s”") % pages[fit.resource].post if fit.resource in pages else None
