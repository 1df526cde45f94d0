from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from crokodil.accounts.models import User
from crokodil.library.models import Activity, Post
from crokodil.library.tags import tag_uses
from crokodil.recommendations import lists
from crokodil.usage import actions
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.explorations import ContextForm
from crokodil.web.http import Request, confirm, go_back, page_of_posts, visible_activity, visible_face


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    face = visible_face(request, pk)
    posts = Post.objects.visible_to(request.user).filter(resource=pk)
    context = {
        "resource": pk,
        "face": face,
        "tags": tag_uses(posts, request.user, limit=20),
        "page": page_of_posts(request, posts.filter(owner__in=User.objects.people())),
        "cards": lists.similar_to(request.user, pk, limit=6),
    }
    return render(request, "posts/resource.html", context)


@require_POST
def save(request: Request, pk: int) -> HttpResponse:
    found = visible_face(request, pk).post
    post = actions.save_found(owner=request.user, found=found, activity=_context(request)).post
    if request.htmx:
        return render(
            request, "components/save_button.html", {"resource": pk, "own_post": post.pk, "title": post}
        )
    confirm(request, _("Saved “%s”.") % post)
    return go_back(request)


@require_POST
def opened(request: Request, pk: int) -> HttpResponse:
    """Pages report this in the background, so that their links can be the real addresses."""
    visible_face(request, pk)
    actions.record_open(user=request.user, resource=pk, activity=_context(request))
    return HttpResponse(status=204)


def _context(request: Request) -> Activity | None:
    pk = cleaned(ContextForm(request.POST))["activity"]
    return visible_activity(request, pk) if pk else None
