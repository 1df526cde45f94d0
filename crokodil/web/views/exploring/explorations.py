from typing import Any

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from crokodil.library.forest import Forest
from crokodil.recommendations import lists
from crokodil.recommendations.exploring import explorations
from crokodil.recommendations.exploring.alternatives import alternatives_to
from crokodil.recommendations.exploring.origins import origin_names
from crokodil.recommendations.models import Exploration, Round
from crokodil.usage.searches import ask_teachers
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.forms.explorations import KeepForm, OriginForm
from crokodil.web.http import Request, confirm, confirm_if, go_back, submitted, visible_activity, visible_face
from crokodil.web.pages import PAGE_SIZE
from crokodil.web.pictures.concept_trail import trail
from crokodil.web.pictures.explorations import draw_path
from crokodil.web.scopes import offered_scopes, scope_in
from crokodil.web.views.activities.trees import add_or_open
from recommender.explore import LIKED_FROM


@require_safe
def index(request: Request) -> HttpResponse:
    past = request.user.explorations.annotate(
        length=Count("rounds", distinct=True),
        likes=Count("rounds__items", filter=Q(rounds__items__stars__gte=LIKED_FROM)),
        unfinished=Count("rounds", filter=Q(rounds__state=Round.State.READY, rounds__items__position=1)),
    )
    page = Paginator(past.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "cards": lists.featured(request.user, limit=4),
        "names": origin_names(request.user, list(page)),
        "activities": Forest.visible_to(request.user).choices(),
    }
    return render(request, "explore/index.html", context)


@require_POST
def begin(request: Request) -> HttpResponse:
    origin = cleaned(OriginForm(request.POST))
    if origin["activity"] is not None:
        origin["activity"] = visible_activity(request, origin["activity"])
    if origin["resource"]:
        visible_face(request, origin["resource"])
    return redirect(
        explorations.begin_exploration(learner=request.user, scope=scope_in(request, request.POST), **origin)
    )


def detail(request: Request, pk: int) -> HttpResponse:
    """What was liked, ready to keep, and the path that led there."""
    user = request.user
    exploration = get_object_or_404(user.explorations, pk=pk)
    liked = explorations.liked_cards(exploration)
    form = KeepForm(
        submitted(request),
        initial={"activity": exploration.activity_id or exploration.within_id},
        items=[card.item.pk for card in liked if card.item],
        forest=Forest.visible_to(user),
    )
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            activity, items = form.cleaned_data["activity"], set(form.cleaned_data["items"])
            if name := form.cleaned_data["new_name"]:
                activity = add_or_open(request, name=name, parent=activity)
            saved = explorations.save_liked(exploration, items=items, activity=activity)
            message = ngettext("Saved %d link.", "Saved %d links.", saved) % saved
            confirm_if(
                request, saved or not items, message, otherwise=_("You have saved those links already.")
            )
            return redirect(activity or "library")
    last, shown = exploration.rounds.latest("number"), explorations.shown_cards(exploration)
    context = {
        "name": origin_names(user, [exploration])[pk],
        "last": last,
        "ran_dry": last.items.exists() and not last.items.filter(stars__gte=LIKED_FROM).exists(),
        "liked": liked,
        "form": form,
        "path": draw_path(shown, liked),
        "trail": trail(shown),
    }
    if context["ran_dry"] or not liked:
        context |= ways_on(request, exploration)
    return render(request, "explore/summary.html", context)


def ways_on(request: Request, exploration: Exploration) -> dict[str, Any]:
    """The context of `explore/alternatives.html`."""
    scope = exploration.scope()
    return {
        "exploration": exploration,
        "scope": scope,
        "alternatives": alternatives_to(exploration),
        "askable": exploration.topic and ([scope] if scope else offered_scopes(request)[0]),
    }


@require_POST
def ask(request: Request, pk: int) -> HttpResponse:
    exploration = get_object_or_404(request.user.explorations, pk=pk)
    if not (exploration.topic and (scope := scope_in(request, request.POST))):
        raise ValidationError(_("Only a typed question can be put to the teachers of one of your classes."))
    ask_teachers(user=request.user, words=exploration.topic, scope=scope)
    confirm(request, _("Your teacher in %s can now see your question.") % scope.group)
    return go_back(request)
