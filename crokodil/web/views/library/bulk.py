"""Saving several links at once, and changing several posts."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from crokodil.library.forest import Forest
from crokodil.usage import actions, selections
from crokodil.usage.recent import last_activity
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.bulk import ManyLinksForm, SelectionForm
from crokodil.web.http import Request, confirm, go_back, submitted
from crokodil.web.middleware.sign_in import keeps_input, kept_input
from crokodil.web.views.library.lists import Shown


@keeps_input
def save_many(request: Request) -> HttpResponse:
    remembered = last_activity(request.user)
    initial = {"links": request.GET.get("links", ""), "activities": [remembered.pk] if remembered else []}
    form = ManyLinksForm(
        submitted(request) or kept_input(request), initial=initial, forest=Forest.visible_to(request.user)
    )
    if request.method == "POST" and form.is_valid():
        with errors_on(form):
            added, known = actions.save_new_links(owner=request.user, drafts=form.drafts())
            confirm(request, ngettext("Saved %d link.", "Saved %d links.", added) % added)
            if known:
                message = ngettext(
                    "%d was in your library already, and is unchanged.",
                    "%d were in your library already, and are unchanged.",
                    known,
                )
                confirm(request, message % known)
            return redirect("library")
    context = {"form": form, "next": reverse("library"), "remembered": not form.is_bound and remembered}
    return render(request, "posts/many.html", context)


def _selected(request: Request, shown: Shown) -> list[int]:
    if "everything" in request.POST:
        return shown.results.listing.ids(0, selections.MAX_POSTS + 1)
    if ids := [int(pk) for pk in request.POST.getlist("post") if pk.isdecimal() and len(pk) < 19]:
        return ids
    raise ValidationError(_("Tick at least one of your posts."))


@require_POST
def change(request: Request) -> HttpResponse:
    """Its address has the filters of the list that the posts were chosen from."""
    user, shown = request.user, Shown(request)
    ids = _selected(request, shown)
    if "delete" in request.POST:
        count, moment = selections.delete_posts(user, ids)
        undo = reverse("posts_restore", query={"at": moment.isoformat()})
        confirm(request, ngettext("Deleted %d post.", "Deleted %d posts.", count) % count, undo=undo)
    else:
        form = SelectionForm(request.POST, forest=shown.forest, shown=shown.wanted["activity"])
        count = selections.amend_posts(user, ids, form.amendment())
        confirm(request, ngettext("Changed %d post.", "Changed %d posts.", count) % count)
    return go_back(request)


@require_POST
def restore(request: Request) -> HttpResponse:
    deleted = request.user.posts.filter(deleted_at=forms.DateTimeField().clean(request.GET.get("at")))
    count = selections.restore_posts(request.user, list(deleted.values_list("pk", flat=True)))
    confirm(request, ngettext("Restored %d post.", "Restored %d posts.", count) % count)
    return go_back(request)
