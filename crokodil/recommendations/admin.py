from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from crokodil.core.admin import PartAdmin, ReadOnlyAdmin, UnlistedAdmin
from crokodil.core.editing import merge_lists
from crokodil.recommendations import relearning
from crokodil.recommendations.exploring import outcomes
from crokodil.recommendations.models import (
    Dismissal,
    Exploration,
    Round,
    RoundItem,
    Slice,
    Snapshot,
    Trial,
    Tuning,
)
from crokodil.recommendations.recipe import SWITCHABLE, current_recipe, use_methods
from crokodil.recommendations.shares import label_of
from recommender.methods import CLASS, CROWD


@admin.register(Snapshot)
class SnapshotAdmin(ReadOnlyAdmin):
    list_display = ["generation", "posts", "built_at"]
    exclude = ["file"]


@admin.register(Slice)
class SliceAdmin(UnlistedAdmin):
    fields = ["digest"]


@admin.register(Exploration)
class ExplorationAdmin(ReadOnlyAdmin):
    fields = ["started_at", "learner", "origin"]
    list_display = ["started_at", "learner", "origin"]


@admin.register(Round)
class RoundAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "late", "failed", "attempts", "created_at"]
    list_filter = ["state", "late", "failed"]


@admin.register(RoundItem)
class RoundItemAdmin(UnlistedAdmin):
    fields = ["position", "score", "stars"]
    list_display = ["position", "score", "stars"]


@admin.register(Dismissal)
class DismissalAdmin(UnlistedAdmin):
    fields = ["at", "learner"]
    list_display = ["at", "learner"]


@admin.register(Trial)
class TrialAdmin(PartAdmin):
    list_display = ["__str__", "started_at", "posts", "outcome", "shipped", "learned", "standard_error"]


@admin.register(Tuning)
class TuningAdmin(PartAdmin):
    """In place of a list of its one row: how each method fares, and a switch for it."""

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        may_switch = request.user.has_perm("recommendations.change_tuning")
        if not (may_switch if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        if request.method == "POST":
            self._switch(request)
            return redirect(request.path)
        context = {**self.admin_site.each_context(request), **_methods(), "may_switch": may_switch}
        return render(request, "admin/methods.html", context)

    def _switch(self, request: HttpRequest) -> None:
        stored = [name for name in SWITCHABLE if name not in current_recipe().switched_off]
        opened = request.POST.getlist("was_on") or stored
        try:
            use_methods(merge_lists(opened, request.POST.getlist("on"), stored))
        except ValidationError as error:
            messages.error(request, error.messages[0])
        else:
            messages.success(request, _("Saved. It holds for every list and round from now on."))


def _methods() -> dict[str, Any]:
    recipe, tallies = current_recipe(), outcomes.tallies()
    cases = [(True, CLASS), (True, CROWD), (False, CROWD)]
    weights = [
        recipe.weights(is_for_learner=is_for_learner, people=people, has_usage=True)
        for is_for_learner, people in cases
    ]
    rows = [
        {
            "name": name,
            "label": label_of(name),
            "is_on": name not in recipe.switched_off,
            "tally": tallies[name],
            "weights": [case.get(name, 0) for case in weights],
        }
        for name in SWITCHABLE
    ]
    return {
        "title": _("Recommendation methods"),
        "rows": rows,
        "top_ups": tallies[outcomes.NO_METHOD],
        "counted": outcomes.ITEMS_COUNTED,
        "class_size": CLASS,
        "crowd_size": CROWD,
        "is_learned": bool(recipe.learned),
        "trial": relearning.last_trial(),
        "people": relearning.people_in_public(),
    }
