from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from requests import RequestException

from crokodil.web.http import Request, confirm


@login_not_required
@never_cache
@require_POST
def begin(request: HttpRequest, provider_id: str) -> HttpResponse:
    """Browsers hold a form's redirects to our security policy, so a page leads on to the provider."""
    try:
        response: HttpResponse = oidc.login(request, provider_id)
    except (RequestException, KeyError):
        return failed(request)
    if url := response.get("Location"):
        return render(request, "account/leaving.html", {"url": url})
    return response


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = oidc.callback(request, provider_id)
    except (RequestException, OAuth2Error, KeyError):
        return failed(request)
    return response


@login_not_required
def failed(request: HttpRequest) -> HttpResponse:
    return render(request, "socialaccount/authentication_error.html")


@require_POST
def unlink(request: Request) -> HttpResponse:
    if not request.user.has_usable_password():
        raise ValidationError(_("Set a password first, or you could not sign in any more."))
    SocialAccount.objects.filter(user=request.user).delete()
    confirm(request, _("Only your password signs you in now."))
    return redirect("settings")
