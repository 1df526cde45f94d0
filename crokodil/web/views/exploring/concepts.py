from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django.views.decorators.vary import vary_on_headers

from crokodil.knowledge import removals
from crokodil.knowledge.models import Removal
from crokodil.library.forest import Forest
from crokodil.recommendations import concepts
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.concepts import RemovalForm
from crokodil.web.http import Request, confirm, go_back, require_admin, visible_activity, visible_face
from crokodil.web.pictures.topics import draw_topics


@require_safe
def detail(request: Request, title: str) -> HttpResponse:
    is_title = len(title) <= Removal.MAX_TITLE and "\0" not in title
    concept = concepts.concept_for(request.user, title) if is_title else None
    if concept is None or (concept.is_removed and not request.user.is_superuser):
        raise Http404
    if concept.chip.title != title:
        return redirect("concept", concept.chip.title)
    return render(request, "concepts/detail.html", {"concept": concept})


@require_POST
def remove(request: Request) -> HttpResponse:
    title, resource = _removal(request)
    removals.remove_concept(title, resource=resource)
    message = _("“%s” is removed from this resource.") if resource else _("“%s” is removed everywhere.")
    undo = reverse("concept_restore", query={"title": title, "resource": resource or ""})
    confirm(request, message % title, undo=undo)
    return go_back(request)


@require_POST
def restore(request: Request) -> HttpResponse:
    title, resource = _removal(request)
    removals.restore_concept(title, resource=resource)
    confirm(request, _("“%s” will be back in a moment.") % title)
    return go_back(request)


def _removal(request: Request) -> tuple[str, int | None]:
    require_admin(request)
    given = cleaned(RemovalForm(request.GET.dict() | request.POST.dict()))
    if given["resource"]:
        visible_face(request, given["resource"])
    return given["title"], given["resource"]


@require_safe
@vary_on_headers("HX-Request")
def topics(request: Request, pk: int) -> HttpResponse:
    """An activity's map and gaps. Its own page loads the gaps from here."""
    user, activity = request.user, visible_activity(request, pk)
    context = {"activity": activity, "gaps": concepts.gaps_in(user, activity)}
    if request.htmx:
        return render(request, "concepts/topics.html#brief_gaps", context)
    found = concepts.topic_map(user, activity)
    context |= {"map": found, "picture": draw_topics(found), "above": Forest.visible_to(user).lineage(pk)}
    return render(request, "concepts/topics.html", context)
