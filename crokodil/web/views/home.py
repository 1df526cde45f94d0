from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from crokodil.library.links import find_links
from crokodil.library.listings import newest
from crokodil.library.models import Post
from crokodil.library.search.syntax import MAX_QUERY
from crokodil.recommendations import lists
from crokodil.recommendations.exploring.explorations import rounds_of
from crokodil.recommendations.exploring.origins import origin_names
from crokodil.recommendations.models import Round
from crokodil.teaching import goals
from crokodil.teaching.alerts.responses import classes_with_counts
from crokodil.teaching.searches import find
from crokodil.teaching.withdrawals import take_back
from crokodil.usage.recent import activities_to_continue, keeps_searching
from crokodil.usage.scopes import Scope
from crokodil.web.http import Request, confirm
from crokodil.web.pages import page_of, page_of_results
from crokodil.web.scopes import offered_scopes, remembered_scope
from crokodil.web.views.searches import taken_back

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
    scope, taken = _chosen_scope(request, typed)
    if taken:
        confirm(request, taken)
    within = {"in": scope.activity.pk} if scope else {}
    return redirect(reverse("search", query={"q": typed, "scope": "all", **within}))


def _chosen_scope(request: Request, typed: str) -> tuple[Scope | None, str]:
    """Return the box's scope. Leaving the class's takes the search back, which the second value then says."""
    was_in_class, scope = request.user.searches_in != 0, remembered_scope(request)
    has_left = "in" in request.GET and not scope and (was_in_class or request.htmx.trigger == "scopes")
    taken = take_back(user=request.user, wordings=[typed[:MAX_QUERY]]) if has_left else []
    return scope, taken_back(taken) if taken else ""


@require_safe
def preview(request: Request) -> HttpResponse:
    """The best few results, shown under that box while the learner types. What is typed is not recorded."""
    user, typed = request.user, request.GET.get("q", "").strip()
    scope, taken = _chosen_scope(request, typed)
    if not typed or find_links(typed) or len(typed) > MAX_QUERY:
        return render(request, "home.html#taken", {"taken": taken}) if taken else HttpResponse()
    posts = scope.posts if scope else Post.objects.all()
    results = find(user, posts, typed, scope=scope, typing=True).one_per_resource(user)
    found, query = len(results.listing.first), results.query
    context = {
        "page": page_of_results(request, results, size=_PREVIEWED),
        "scope": scope,
        "taken": taken,
        "found_by": typed,
        "activity": scope and scope.activity,
        "keeps_searching": keeps_searching(user),
        "looks_for_meaning": found < _PREVIEWED and query.is_question if found else bool(query.ranked),
    }
    return render(request, "home.html#preview", context)
