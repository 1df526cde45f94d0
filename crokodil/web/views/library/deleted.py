from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from crokodil.library import trash
from crokodil.library.activities import restorable_by
from crokodil.library.groups import restorable_groups
from crokodil.web.http import Request

_DELETED_SHOWN = 200


@require_safe
def index(request: Request) -> HttpResponse:
    user = request.user
    context = {
        "posts": user.posts.exclude(deleted_at=None).order_by("-deleted_at")[:_DELETED_SHOWN],
        "activities": restorable_by(user).order_by("-deleted_at"),
        "groups": restorable_groups(user).order_by("-deleted_at"),
        "days": trash.KEPT_FOR.days,
    }
    return render(request, "library/deleted.html", context)
