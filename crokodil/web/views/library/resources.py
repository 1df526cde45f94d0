import time

from django.db.models import Case, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import HttpResponseStopPolling

from crokodil.enrichment.status import Status
from crokodil.knowledge.tagging import as_tags, chips_of
from crokodil.knowledge.tools import Tools
from crokodil.library.identities import survivors_of
from crokodil.library.models import Post
from crokodil.library.posts import has_saved
from crokodil.library.tag_uses import tag_uses
from crokodil.library.tags import tags_of
from crokodil.recommendations import lists
from crokodil.recommendations.habits import habits_around
from crokodil.teaching import material, searches
from crokodil.usage.scopes import Scope
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.searches import ResultForm
from crokodil.web.forms.uploads import CaptionsForm
from crokodil.web.http import (
    Request,
    chosen_activity,
    confirm_if,
    go_back,
    visible_face,
)
from crokodil.web.lessons import Marks
from crokodil.web.pages import page_of_posts
from crokodil.web.scopes import activity_in

_ASKS_FOR = 90  # Seconds.


@require_safe
@vary_on_headers("HX-Request")
def detail(request: Request, pk: int) -> HttpResponse:
    if pk < 2**63 and (survivor := survivors_of([pk]).get(pk)):
        visible_face(request, survivor)
        return redirect("resource", survivor)
    face = visible_face(request, pk)
    if face.post.pk is None:  # An article that a round has offered.
        return redirect("concept", face.post.title)
    posts = Post.objects.visible_to(request.user).filter(resource=pk)
    own = posts.filter(owner=request.user).first()
    status = own and Status.of(own)
    if request.htmx and status and status.is_waiting:  # The page asks until its post has been read.
        since = request.GET.get("since", "")[:12]
        is_late = since.isdecimal() and time.time() > int(since) + _ASKS_FOR
        return HttpResponseStopPolling(headers={"HX-Reswap": "none"}) if is_late else HttpResponse(status=204)
    concepts = chips_of(posts, Tools())
    page = page_of_posts(request, posts.outside_catalogue())
    activity = activity_in(request, request.GET)
    context = {
        "activity": activity,
        "words": cleaned(ResultForm(request.GET))["q"],
        "scope": Scope.at(request.user, activity),
        "habits": habits_around(request.user, pk).without_repeats(),
        "marks": Marks.on(request.user, list(page)),
        "may_hide": not own and bool(material.classes_reached(request.user, face.post)),
        "concepts": concepts,
        "concept_tags": as_tags(concepts, tags_of(own)) if own and concepts else [],
        "resource": pk,
        "face": face,
        "tags": tag_uses(posts, request.user, limit=20),
        "status": status,
        "with_text": posts.filter(texts__isnull=False)
        .order_by(Case(When(owner=request.user, then=0), default=1), "pk")
        .first(),
        "captions_form": CaptionsForm(),
        "page": page,
        "cards": lists.similar_to(request.user, pk, limit=6),
    }
    return render(request, "posts/resource.html", context)


@require_POST
def save(request: Request, pk: int) -> HttpResponse:
    found = visible_face(request, pk).post
    activity, words = chosen_activity(request, request.POST), cleaned(ResultForm(request.POST))["q"]
    is_new = not has_saved(request.user, pk, activity)
    post = searches.save_result(user=request.user, post=found, activity=activity, words=words).post
    if request.htmx:
        return render(
            request, "components/save_button.html", {"resource": pk, "own_post": post.pk, "title": post}
        )
    confirm_if(
        request, is_new, _("Saved “%s”.") % post, otherwise=_("“%s” is in your library already.") % post
    )
    return go_back(request)


@require_POST
def opened(request: Request, pk: int) -> HttpResponse:
    """Pages report this in the background, so that their links can be the real addresses."""
    visible_face(request, pk)
    activity, words = chosen_activity(request, request.POST), cleaned(ResultForm(request.POST))["q"]
    searches.open_result(user=request.user, resource=pk, activity=activity, words=words)
    return HttpResponse(status=204)
