from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from crokodil.knowledge.tools import Tools
from crokodil.recommendations.cards import item_cards
from crokodil.recommendations.exploring import explorations, filling
from crokodil.recommendations.exploring.origins import origin_names
from crokodil.recommendations.models import Round
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.explorations import RatingsForm, SurpriseForm
from crokodil.web.http import Request
from crokodil.web.views.exploring.explorations import ways_on
from recommender.explore import ROUND_SIZE


def _own_round(request: Request, pk: int) -> Round:
    return get_object_or_404(explorations.rounds_of(request.user), pk=pk)


@never_cache
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    current = _own_round(request, pk)
    filling.fill_if_overdue(current)
    exploration = current.exploration
    if current.state == Round.State.CLOSED:
        return (
            HttpResponseClientRedirect(exploration.get_absolute_url())
            if request.htmx
            else redirect(exploration)
        )
    if request.htmx and current.state == Round.State.PENDING:
        return HttpResponse(status=204)
    cards = item_cards(request.user, current.items.order_by("position"))
    scope = exploration.scope()
    context = {
        "round": current,
        "scope": scope,
        "found_by": exploration.topic if scope else "",
        "name": origin_names(request.user, [exploration])[exploration.pk],
        "activity": scope.activity if scope else exploration.visible_activity(),
        "cards": cards,
        "credit": any(card.is_article for card in cards) and Tools().credit,
        "is_short": len(cards) < ROUND_SIZE,
        "surprise_steps": SurpriseForm.steps(exploration.surprise),
        "star_values": range(1, 6),
        "rated": sum(1 for card in cards if card.item and card.item.stars),
    }
    if current.state == Round.State.READY and not cards and current.number == 1:
        context |= ways_on(request, exploration)
    return render(request, "explore/round.html#body" if request.htmx else "explore/round.html", context)


@require_POST
def rate(request: Request, pk: int) -> HttpResponse:
    """Each rating is stored as it is given, so closing the tab loses none."""
    current = _own_round(request, pk)
    explorations.rate_items(current, **cleaned(RatingsForm(request.POST, round=current)))
    return HttpResponse(status=204)


@require_POST
def finish(request: Request, pk: int) -> HttpResponse:
    current = _own_round(request, pk)
    given = cleaned(RatingsForm(request.POST, round=current)) | cleaned(SurpriseForm(request.POST))
    following = explorations.finish_round(current, **given, more="stop" not in request.POST)
    return redirect(following or current.exploration)
