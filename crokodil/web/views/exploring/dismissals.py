from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from crokodil.library.models import Post
from crokodil.recommendations import dismissals
from crokodil.web.http import Request, confirm, go_back, visible_face
from crokodil.web.pages import PAGE_SIZE


@require_safe
def index(request: Request) -> HttpResponse:
    page = Paginator(dismissals.dismissals_of(request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "rows": dismissals.with_faces(request.user, list(page))}
    return render(request, "explore/dismissed.html", context)


@require_POST
def dismiss(request: Request, pk: int) -> HttpResponse:
    post = visible_face(request, pk).post
    dismissals.dismiss(learner=request.user, resource=pk)
    if request.htmx:
        return _button(request, post, dismissed=True)
    confirm(request, _("“%s” will not be recommended again.") % post, undo=reverse("dismiss_undo", args=[pk]))
    return go_back(request)


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    post = visible_face(request, pk).post
    dismissals.undo_dismissal(learner=request.user, resource=pk)
    if request.htmx:
        return _button(request, post, dismissed=False)
    confirm(request, _("“%s” may be recommended again.") % post)
    return go_back(request)


def _button(request: Request, post: Post, *, dismissed: bool) -> HttpResponse:
    context = {"resource": post.resource_id, "title": post, "dismissed": dismissed}
    return render(request, "components/dismiss_button.html", context)
