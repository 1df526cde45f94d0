from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crokodil.accounts.models import Group
from crokodil.core.addresses import is_local, public_url
from crokodil.core.text import natural
from crokodil.rosters.cards import Cards, renew_unused, reset_password, resettable
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.undoing import undo, undoable
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.rosters import RosterForm
from crokodil.web.http import Request, confirm, submitted, taught_class


@never_cache
def overview(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    form = RosterForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            roster = form.cleaned_data["roster"]
            done = enrol(teacher=request.user, group=group, roster=roster, submission=_submission(request))
            can_undo = undoable(group).filter(pk=done.handout.pk).exists()
            return _cards(request, group, done.cards, enrolment=done, can_undo=can_undo)
    own = dict(resettable(group).values_list("pk", "last_login"))
    context = {
        "group": group,
        "form": form,
        "learners": sorted(group.learners(), key=lambda user: natural(user.distinct_name)),
        "resettable": own,
        "unused": list(own.values()).count(None),
        "rosters": undoable(group)[:5],
    }
    return render(request, "rosters/overview.html", context)


@never_cache
def renew(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    if request.method != "POST":
        return redirect("class_roster", pk)
    cards = renew_unused(teacher=request.user, group=group, submission=_submission(request))
    return _cards(request, group, cards)


@never_cache
def reset(request: Request, pk: int, learner: int) -> HttpResponse:
    group = taught_class(request, pk)
    user = get_object_or_404(resettable(group), pk=learner)
    if request.method != "POST":
        return redirect("class_roster", pk)
    cards = reset_password(teacher=request.user, group=group, learner=user, submission=_submission(request))
    return _cards(request, group, cards)


@require_POST
def take_back(request: Request, pk: int, handout: int) -> HttpResponse:
    group = taught_class(request, pk)
    said = [_("The roster was taken back.")]
    if found := group.handouts.filter(pk=handout).first():  # After a double click it is gone.
        removed, kept = undo(teacher=request.user, handout=found)
        said.append(ngettext("%d learner was removed.", "%d learners were removed.", removed) % removed)
        if kept:
            stay = ngettext(
                "%d stays, whose account is in use or in a later roster.",
                "%d stay, whose accounts are in use or in a later roster.",
                kept,
            )
            said.append(stay % kept)
    confirm(request, " ".join(said))
    return redirect("class_roster", pk)


def _submission(request: Request) -> str:
    return request.POST.get("submission", "")


def _cards(request: Request, group: Group, cards: Cards, **context: Any) -> HttpResponse:
    site, sign_in = public_url(request, "/").rstrip("/"), public_url(request, reverse("account_login"))
    context |= {
        "group": group,
        "cards": [(card, f"{sign_in}?{urlencode({'username': card.user.username})}") for card in cards.valid],
        "spent": cards.spent,
        "site": site,
        "is_local": is_local(site),
    }
    return render(request, "rosters/cards.html", context)
