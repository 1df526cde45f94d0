from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from crokodil.accounts.models import Friendship, Site
from crokodil.library.links import find_links
from crokodil.library.models import Post
from crokodil.recommendations import lists
from crokodil.recommendations.explorations import rounds_of
from crokodil.recommendations.models import Round
from crokodil.recommendations.origins import origin_names
from crokodil.usage.recent import activities_to_continue
from crokodil.web.http import Request


@require_safe
def home(request: Request) -> HttpResponse:
    user = request.user
    open_round = rounds_of(user).filter(state=Round.State.READY, items__position=1).order_by("pk").last()
    teammates = Post.objects.visible_to(user).filter(owner__in=user.acquaintances().values("pk"))
    context = {
        "cards": lists.for_you(user),
        "activities": activities_to_continue(user)[: 3 if open_round else 4],
        "open_round": open_round,
        "open_name": open_round and origin_names(user, [open_round.exploration])[open_round.exploration_id],
        "recent": teammates.for_display(user).newest_first()[:5],
        "requests": Friendship.objects.filter(addressee=user, accepted=False).count(),
    }
    return render(request, "home.html", context)


@require_safe
def go(request: Request) -> HttpResponse:
    """The box on the home page: a link is saved, and anything else is searched for."""
    typed = request.GET.get("q", "")
    links = find_links(typed)
    if len(links) > 1:
        return redirect(reverse("posts_new", query={"links": "\n".join(links)}))
    if links:
        return redirect(reverse("post_new", query={"url": links[0]}))
    return redirect(reverse("library", query={"q": typed, "scope": "all"}))


@login_not_required
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    Site.objects.exists()  # Fails unless the database answers and is migrated.
    return HttpResponse("ok", content_type="text/plain")
