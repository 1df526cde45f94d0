from typing import Any

from allauth.account.views import LoginView, SignupView
from allauth.socialaccount.models import SocialAccount
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crokodil.accounts import browsers, invitations
from crokodil.accounts.models import Site, User
from crokodil.core.editing import locked_if_sent
from crokodil.demo import cast
from crokodil.knowledge.forms import ServicesForm
from crokodil.knowledge.models import ConnectionTest
from crokodil.operations import first_run
from crokodil.web.forms.accounts import ProfileForm, SetupForm
from crokodil.web.forms.base import errors_on
from crokodil.web.http import Request, confirm, local_url, submitted
from crokodil.web.views.accounts.knowledge import try_connections, wants_test


class SignIn(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        ours = {"demo_people": cast.OFFERED, "may_sign_up": invitations.may_sign_up(self.request)}
        return {**super().get_context_data(**kwargs), **ours}

    def get_initial(self) -> dict[str, str]:
        """A sign-in card's QR code brings the username."""
        return {"login": self.request.GET.get("username", "")}


class SignUp(SignupView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return {**super().get_context_data(**kwargs), "invited_to": invitations.held(self.request)}


@login_not_required
def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """Replace the admin site's own form, which has no limit on guesses."""
    page = local_url(request, request.GET.get("next"), reverse("admin:index"))
    if not request.user.is_authenticated:
        return redirect_to_login(page)
    if not request.user.is_staff:
        raise PermissionDenied
    return redirect(page)


@login_not_required
@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    username = request.POST.get("username")
    if not Site.current().is_demo or username not in {person.username for person in cast.OFFERED}:
        raise Http404
    login(request, get_object_or_404(User, username=username, is_active=True))
    return redirect(local_url(request, request.POST.get("next")))


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not first_run.is_setup_token(token):
        message = _(
            "This set-up link is used or old. While a site has no admin, each start prints a new one."
        )
        return render(request, "404.html", {"message": message}, status=404)
    form = SetupForm(submitted(request))
    services = ServicesForm(submitted(request), initial={"build_pack": True, "use_endpoint": True})
    if wants_test(request):
        if tested := try_connections(request, services):
            return tested
        form = SetupForm(initial=request.POST.dict())
    elif form.is_valid() and services.is_valid():
        with errors_on(form, "username"), transaction.atomic():
            login(request, first_run.set_up(token=token, **form.cleaned_data))
            services.apply()
            confirm(request, _("Your site is ready. Make a class, and let your learners in."))
            if services.cleaned_data["build_pack"]:
                messages.info(
                    request, _("Settings › Concepts and meaning shows how the knowledge pack is getting on.")
                )
            return redirect("people")
    return render(
        request, "account/setup.html", {"form": form, "services": services, "test": ConnectionTest.current()}
    )


def settings(request: Request) -> HttpResponse:
    user = request.user
    with locked_if_sent(request, user):
        form = ProfileForm(submitted(request), instance=user)
        if form.is_valid():
            form.save()
            with translation.override(user.language or translation.get_language_from_request(request)):
                confirm(request, _("Saved."))
            return redirect("settings")
    context = {
        "form": form,
        "blocked": user.blocks.select_related("blocked").order_by("pk"),
        "browser_unlocks": user.is_learner and browsers.can_unlock(user, request.browser),
        "has_sso": SocialAccount.objects.filter(user=user).exists(),
    }
    return render(request, "account/settings.html", context)
