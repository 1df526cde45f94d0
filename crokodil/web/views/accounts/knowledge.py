"""The admin's page for the knowledge pack, the text model and the outside services."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from crokodil.knowledge import building
from crokodil.knowledge.forms import AdminServicesForm, ServicesForm
from crokodil.knowledge.models import ConnectionTest
from crokodil.knowledge.status import Status
from crokodil.web.forms.base import errors_on
from crokodil.web.http import Request, confirm, confirm_if, require_admin, submitted


@sensitive_post_parameters("wikifier_key")
def settings(request: Request) -> HttpResponse:
    require_admin(request)
    form = AdminServicesForm(submitted(request))
    if wants_test(request):
        if tested := try_connections(request, form):
            return tested
    elif form.is_valid():
        with errors_on(form):
            form.apply()
            confirm(request, _("Saved. What it changes is done in the background."))
            return redirect("knowledge")
    context = {"services": form, "status": Status(), "test": ConnectionTest.current()}
    return render(request, "account/knowledge.html", context)


@require_safe
def status(request: Request) -> HttpResponse:
    require_admin(request)
    return render(request, "account/knowledge.html#status", {"status": Status()})


@require_POST
def stop_build(request: Request) -> HttpResponse:
    require_admin(request)
    stopped = _("The build is stopped. The pack in use is unchanged.")
    confirm_if(request, building.stop_build(), stopped, otherwise=_("No build was running."))
    return redirect("knowledge")


def wants_test(request: HttpRequest) -> bool:
    return "test" in request.POST or "connections" in request.GET


def try_connections(request: HttpRequest, form: ServicesForm) -> HttpResponse | None:
    """For a page with that form: begin a test, or say how it stands. None if the whole page is wanted."""
    if form.is_valid():
        form.test()
    if "HX-Request" not in request.headers:
        return None
    context = {"services": form, "test": ConnectionTest.current()}
    return render(request, "account/services.html#connections", context)
