from django.contrib.auth.decorators import login_not_required
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from crokodil.accounts.models import Friendship, Site
from crokodil.library.links import find_link
from crokodil.library.models import Activity, Post
from crokodil.recommendations import lists
from crokodil.recommendations.explorations import rounds_of
from crokodil.recommendations.models import Round
from crokodil.web.http import Request


@require_safe
def home(request: Request) -> HttpResponse:
    user = request.user
    last_filed = Max("filings__filed_at", filter=Q(filings__post__owner=user), default=user.date_joined)
    activities = Activity.objects.visible_to(user).filter(done=False).annotate(last_filed=last_filed)
    teammates = Post.objects.visible_to(user).filter(owner__in=user.acquaintances().values("pk"))
    context = {
        "cards": lists.for_you(user),
        "activities": activities.order_by("-last_filed", "pk")[:4],
        "open_round": rounds_of(user)
        .filter(state=Round.State.READY, items__position=1)
        .order_by("pk")
        .last(),
        "recent": teammates.for_display(user).newest_first()[:5],
        "requests": Friendship.objects.filter(addressee=user, accepted=False).count(),
    }
    return render(request, "home.html", context)


@require_safe
def go(request: Request) -> HttpResponse:
    """The box on the home page: a link is saved, and anything else is searched for."""
    typed = request.GET.get("q", "")
    if link := find_link(typed):
        return redirect(reverse("post_new", query={"url": link}))
    return redirect(reverse("library", query={"q": typed, "scope": "all"}))


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    Site.objects.exists()  # Fails unless the database answers and is migrated.
    return HttpResponse("ok", content_type="text/plain")
