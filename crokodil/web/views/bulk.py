"""Saving several links at once, and changing several posts."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from crokodil.library.forest import Forest
from crokodil.library.models import Post
from crokodil.usage import actions
from crokodil.usage.recent import last_activity
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.forms.bulk import ManyLinksForm, SelectionForm
from crokodil.web.http import Request, confirm, go_back, submitted
from crokodil.web.middleware import keeps_input, kept_input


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


def _ticked(request: Request, data: QueryDict) -> list[Post]:
    ids = [pk for pk in data.getlist("post") if pk.isascii() and pk.isdigit() and len(pk) < 19]
    if ticked := list(request.user.posts.filter(pk__in=ids)):
        return ticked
    raise ValidationError(_("Tick at least one of your posts."))


@require_POST
@transaction.atomic
def change(request: Request) -> HttpResponse:
    wanted = cleaned(SelectionForm(request.POST, forest=Forest.visible_to(request.user)))
    ticked, action = _ticked(request, request.POST), wanted["action"]
    if action == "delete":
        actions.delete_posts(ticked)
        undo = reverse("posts_restore", query={"post": [post.pk for post in ticked]})
        confirm(
            request, ngettext("Deleted %d post.", "Deleted %d posts.", len(ticked)) % len(ticked), undo=undo
        )
        return go_back(request)

    addition: dict[str, Any] = {action: wanted[action]}
    if action == "activity":
        addition = {"activities": [wanted["activity"].pk]}
    changed = actions.add_to_posts(ticked, **addition)
    confirm(request, ngettext("Changed %d post.", "Changed %d posts.", changed) % changed)
    return go_back(request)


@require_POST
@transaction.atomic
def restore(request: Request) -> HttpResponse:
    ticked = _ticked(request, request.GET)
    actions.restore_posts(ticked)
    confirm(request, ngettext("Restored %d post.", "Restored %d posts.", len(ticked)) % len(ticked))
    return go_back(request)
