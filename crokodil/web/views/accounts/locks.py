"""The pages of an account whose password somebody else has set."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from crokodil.accounts import browsers
from crokodil.privacy import unlocking
from crokodil.privacy.stand_ins import stand_in_for
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.passwords import OwnPasswordForm
from crokodil.web.http import Request, confirm, local_url, submitted


@never_cache
@sensitive_post_parameters()
def choose_password(request: Request) -> HttpResponse:
    user, onward = request.user, local_url(request, request.GET.get("next"))
    if not unlocking.must_choose_password(user, request.browser):
        return redirect(onward)
    form, was_locked = OwnPasswordForm(submitted(request)), bool(user.locked_at)
    if form.is_valid():
        with errors_on(form, "password1"):
            narrowed = unlocking.choose_password(
                user, form.cleaned_data["password1"], browser=request.browser
            )
            update_session_auth_hash(request, user)
            if form.cleaned_data["is_shared"]:
                browsers.mark_shared(user, request.browser)
            _report(request, is_unlocked=was_locked and not user.locked_at, narrowed=narrowed)
            return redirect("account_locked" if user.locked_at else onward)
    unlocks = was_locked and browsers.can_unlock(user, request.browser)
    return render(request, "account/choose_password.html", {"form": form, "unlocks": unlocks})


def _report(request: Request, *, is_unlocked: bool, narrowed: int) -> None:
    confirm(request, _("Your account is unlocked.") if is_unlocked else _("Your new password is saved."))
    if narrowed:
        text = ngettext(
            "As a guest you saved %d link that you had already, and fewer people see it now. Edit its post "
            "to share it.",
            "As a guest you saved %d links that you had already, and fewer people see them now. Edit their "
            "posts to share them.",
            narrowed,
        )
        messages.warning(request, text % narrowed)


@require_safe
def locked(request: Request) -> HttpResponse:
    if not request.user.locked_at or unlocking.must_choose_password(request.user, request.browser):
        return redirect("home")
    return render(request, "account/locked.html", {"guest": stand_in_for(request.user)})


@require_POST
def mark_shared(request: Request) -> HttpResponse:
    browsers.mark_shared(request.user, request.browser)
    confirm(request, _("This browser cannot unlock your account any more."))
    return redirect("settings")
