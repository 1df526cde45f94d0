"""Ways to save from outside the site: a bookmarklet, an installed app's share sheet, and the API."""

import json

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from rest_framework.authtoken.models import Token

from crokodil.accounts import credentials
from crokodil.web.http import Request

_BOOKMARKLET = (
    "javascript:void(window.open({form}+'?'+new URLSearchParams({{url:location.href,title:document.title,"
    "note:String(getSelection()).slice(0,2000)}}),'_blank','noopener'))"
)


@never_cache
def index(request: Request) -> HttpResponse:
    """A token is shown once, when it is made."""
    made = None
    if "revoke" in request.POST:
        credentials.revoke_token(request.user)
    elif request.method == "POST":
        made = credentials.replace_token(request.user)
    token = Token.objects.filter(user=request.user).first()
    form = json.dumps(request.build_absolute_uri(reverse("post_new")))
    context = {"bookmarklet": _BOOKMARKLET.format(form=form), "token": token, "made": made}
    return render(request, "account/tools.html", context)


@login_not_required
@require_safe
def manifest(request: HttpRequest) -> JsonResponse:
    app = {
        "name": "CROKODIL",
        "start_url": reverse("home"),
        "display": "standalone",
        "theme_color": "#16704f",
        "icons": [{"src": static("logo.svg"), "sizes": "any", "type": "image/svg+xml"}],
        "share_target": {
            "action": reverse("post_new"),
            "method": "GET",
            "enctype": "application/x-www-form-urlencoded",
            "params": {"url": "url", "title": "title", "text": "text"},
        },
    }
    return JsonResponse(app, content_type="application/manifest+json")
