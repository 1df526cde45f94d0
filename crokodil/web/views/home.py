from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from crokodil.library.links import find_links
from crokodil.library.listings import newest
from crokodil.library.models import Post
from crokodil.library.search.results import search
from crokodil.library.search.syntax import MAX_QUERY
from crokodil.recommendations import lists, meanings
from crokodil.recommendations.exploring.explorations import rounds_of
from crokodil.recommendations.exploring.origins import origin_names
from crokodil.recommendations.models import Round
from crokodil.teaching import goals
from crokodil.teaching.alerts.responses import classes_with_counts
from crokodil.usage.recent import activities_to_continue, keeps_searching
from crokodil.usage.searches import record_search, withdraw_search
from crokodil.web.http import Request
from crokodil.web.pages import page_of, page_of_results
from crokodil.web.scopes import offered_scopes, remembered_scope

_PREVIEWED = _RECENT = _STARTS = 5


@require_safe
def home(request: Request) -> HttpResponse:
    user = request.user
    open_round = rounds_of(user).filter(state=Round.State.READY, items__position=1).order_by("pk").last()
    teammates = Post.objects.filter(owner__in=user.acquaintances().values("pk"))
    unfinished = activities_to_continue(user)
    scopes, chosen = offered_scopes(request)
    context = {
        "scopes": scopes,
        "chosen_scope": chosen,
        "taught": classes_with_counts(user),
        "due": goals.due_soon(user) if scopes else [],
        "is_new": (bool(scopes) or not user.is_teacher)
        and not (user.posts.exists() or user.explorations.exists()),
        "starts": [activity for activity in unfinished if not activity.group_id][:_STARTS],
        "cards": lists.for_you(user),
        "activities": unfinished[: 3 if open_round else 4],
        "open_round": open_round,
        "open_name": open_round and origin_names(user, [open_round.exploration])[open_round.exploration_id],
        "recent": page_of(request, newest(teammates, seen_by=user, window=_RECENT + 1), _RECENT),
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
        return redirect(reverse("post_new", query={"text": typed}))
    within = {"in": scope.activity.pk} if (scope := remembered_scope(request)) else {}
    return redirect(reverse("library", query={"q": typed, "scope": "all", **within}))


@require_safe
def preview(request: Request) -> HttpResponse:
    """The best few results, shown under that box while the learner types."""
    user, typed = request.user, request.GET.get("q", "").strip()
    scope = remembered_scope(request)
    if is_link := bool(find_links(typed)):
        withdraw_search(user, typed)
    if not typed or is_link or len(typed) > MAX_QUERY:
        return HttpResponse()
    results = search(user, scope.posts if scope else Post.objects.all(), typed, typing=True).one_per_resource(
        user
    )
    if not (scope and request.htmx.trigger == "scopes"):  # What was typed in private stays so.
        record_search(user=user, words=typed, found=results.listing, scope=scope)
    context = {
        "page": page_of_results(request, results, size=_PREVIEWED),
        "scope": scope,
        "activity": scope and scope.activity,
        "keeps_searching": keeps_searching(user),
        "looks_for_meaning": not results.listing.first and meanings.may_add_to(results),
    }
    return render(request, "home.html#preview", context)
