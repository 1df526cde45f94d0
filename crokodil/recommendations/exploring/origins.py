"""What to call an exploration."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.library.models import Activity
from crokodil.recommendations.articles import faces_for
from crokodil.recommendations.models import Exploration


def origin_names(learner: User, explorations: Collection[Exploration]) -> dict[int, str]:
    """By exploration id. An activity or a resource is named only while the learner may see it."""
    activities = Activity.objects.visible_to(learner).in_bulk({e.activity_id for e in explorations} - {None})
    resources = faces_for(learner, {e.resource_id for e in explorations if e.resource_id})

    def name(exploration: Exploration) -> str:
        if exploration.origin == Exploration.Origin.PROFILE:
            return _("Your interests")
        if exploration.activity_id in activities:
            return activities[exploration.activity_id].name
        if exploration.resource_id and exploration.resource_id in resources:
            return str(resources[exploration.resource_id].post)
        return exploration.question or _("Something that is no longer available")

    return {exploration.pk: name(exploration) for exploration in explorations}
