"""Small things that many views need."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

from crokodil.accounts.models import Group, User
from crokodil.library.faces import Face
from crokodil.library.models import Activity, Post
from crokodil.recommendations.articles import faces_for
from crokodil.web.forms.base import ContextForm, cleaned


class Request(HttpRequest):
    """A request that has passed the middleware, so somebody is signed in."""

    user: User
    htmx: HtmxDetails
    browser: str
    """The key by which this browser is known."""


def submitted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


def local_url(request: HttpRequest, url: str | None, default: str = "/") -> str:
    return url if url and url_has_allowed_host_and_scheme(url, {request.get_host()}) else default


def previous_page(request: HttpRequest) -> str:
    return local_url(request, request.headers.get("Referer"))


def origin(request: HttpRequest, default: str = "/") -> str:
    """The page from which a form was opened. The form carries that along as `next`."""
    return local_url(request, request.POST.get("next") or request.headers.get("Referer"), default)


def go_back(request: HttpRequest) -> HttpResponse:
    return redirect(previous_page(request))


def confirm(request: HttpRequest, message: str, *, undo: str = "") -> None:
    """Tell the user what was done. `undo` is an address to which a POST reverses it."""
    messages.success(request, message, extra_tags=undo)


def confirm_if(
    request: HttpRequest, happened: object, message: str, *, otherwise: str, undo: str = ""
) -> None:
    """Tell the user what was done, or that there was nothing to do, as after a click in an old tab.

    `undo` is offered either way, since the second click of two hides the answer to the first.
    """
    if happened:
        confirm(request, message, undo=undo)
    else:
        messages.info(request, otherwise, extra_tags=undo)


def visible_activity(request: Request, pk: int) -> Activity:
    return get_object_or_404(Activity.objects.visible_to(request.user), pk=pk)


def chosen_activity(request: Request, data: QueryDict) -> Activity | None:
    pk = cleaned(ContextForm(data))["activity"]
    return visible_activity(request, pk) if pk else None


def taught_class(request: Request, pk: int) -> Group:
    return get_object_or_404(Group.objects.taught_by(request.user), pk=pk)


def own_post(request: Request, pk: int) -> Post:
    return get_object_or_404(request.user.posts.live(), pk=pk)


def visible_face(request: Request, resource: int) -> Face:
    if resource < 2**63 and (face := faces_for(request.user, [resource]).get(resource)):
        return face
    raise Http404


def require_admin(request: Request) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied(_("Only an admin can do that."))
