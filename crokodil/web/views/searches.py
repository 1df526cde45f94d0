"""Sending a search, and taking it back. The pages that show its results record nothing."""

from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from crokodil.library.forest import Forest
from crokodil.library.links import is_placeholder
from crokodil.teaching.searches import open_result, send_search
from crokodil.teaching.withdrawals import take_back
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.posts import LibraryFilter
from crokodil.web.forms.searches import ResultForm
from crokodil.web.http import Request, confirm, origin, visible_face
from crokodil.web.scopes import activity_in, scope_in

_WORDINGS = 5


@require_GET
def send(request: Request) -> HttpResponse:
    wanted = cleaned(LibraryFilter(request.GET, forest=Forest.visible_to(request.user)))
    scope = scope_in(request, request.GET)
    send_search(user=request.user, words=wanted["q"], scope=scope, activity=wanted["activity"])
    return redirect(reverse("library", query=request.GET))


@require_GET
def follow(request: Request, pk: int) -> HttpResponse:
    """Lead to a result in a browser without JavaScript, which cannot report that it opens one."""
    post, words = visible_face(request, pk).post, cleaned(ResultForm(request.GET))["q"]
    open_result(user=request.user, resource=pk, activity=activity_in(request, request.GET), words=words)
    return HttpResponseRedirect(post.get_absolute_url() if is_placeholder(post.url) else post.url)


@require_POST
def withdraw(request: Request) -> HttpResponse:
    if taken := take_back(user=request.user, wordings=request.POST.getlist("q")[:_WORDINGS]):
        confirm(request, taken_back(taken))
    return redirect(origin(request))


def taken_back(wordings: list[str]) -> str:
    """Word what has been taken back."""
    message = _("Taken back: %s. No teacher sees that any more. Links that you saved stay where they are.")
    return message % ", ".join(_("“%s”") % words for words in wordings)
