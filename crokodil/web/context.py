from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from crokodil.accounts.models import Site


def site(request: HttpRequest) -> dict[str, Any]:
    return {"this_site": SimpleLazyObject(Site.current), "offline": settings.OFFLINE}
