from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from crokodil.accounts.models import Notice, Site


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "this_site": SimpleLazyObject(Site.current),
        "offline": settings.OFFLINE,
        "sso_name": settings.SSO_NAME,
        "unread": cache(lambda: Notice.objects.filter(user=request.user.pk, is_read=False).count()),
    }
