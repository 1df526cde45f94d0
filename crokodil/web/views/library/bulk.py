"""Saving several links at once, and changing several posts."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from crokodil.library import trash
from crokodil.library.bulk_edits import MAX_POSTS
from crokodil.library.forest import Forest
from crokodil.library.models import Post
from crokodil.usage import actions, selections
from crokodil.usage.recent import last_activity
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.bulk import ManyLinksForm, SelectionForm, ids_in, ticked
from crokodil.web.http import Request, confirm, confirm_if, go_back, origin, submitted
from crokodil.web.middleware.sign_in import keeps_input, kept_input
from crokodil.web.views.library.lists import Shown

_DELETED_UNASKED = 4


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
            if added:
                confirm(request, ngettext("Saved %d link.", "Saved %d links.", added) % added)
            if known:
                message = ngettext(
                    "%d was in your library already, and is unchanged.",
                    "%d were in your library already, and are unchanged.",
                    known,
                )
                messages.info(request, message % known)
            return redirect("library")
    context = {"form": form, "next": reverse("library"), "remembered": not form.is_bound and remembered}
    return render(request, "posts/many.html", context)


def _selected(request: Request, shown: Shown) -> list[int]:
    """The ticked posts, or the whole list without those of its page that were left unticked."""
    if "everything" not in request.POST:
        return ticked(request.POST)
    ticks, on_page = (set(ids_in(request.POST.getlist(name))) for name in ("post", "shown"))
    unticked = on_page - ticks if ticks else set()  # Without JavaScript, choosing the list ticks nothing.
    listed = shown.results.listing.ids(0, MAX_POSTS + len(unticked) + 1)
    return [pk for pk in listed if pk not in unticked]


@require_POST
def change(request: Request) -> HttpResponse:
    """Its address has the filters of the list that the posts were chosen from."""
    if "confirmed" in request.POST:
        return _delete(request, ids_in(request.POST["confirmed"].split(",")))
    shown = Shown(request)
    ids = _selected(request, shown)
    if "delete" in request.POST:
        return _ask_or_delete(request, ids)
    form = SelectionForm(request.POST, forest=shown.forest, shown=shown.wanted["activity"])
    _report(request, selections.amend_posts(request.user, ids, form.amendment()))
    return go_back(request)


def _report(request: Request, outcome: selections.Amended) -> None:
    changed, unchanged, refused = outcome
    if changed:
        confirm(request, ngettext("Changed %d post.", "Changed %d posts.", changed) % changed)
    if unchanged:
        message = ngettext(
            "There was nothing to change in %d post.", "There was nothing to change in %d posts.", unchanged
        )
        messages.info(request, message % unchanged)
    if refused:
        message = ngettext(
            "%(posts)d post was left as it is: it would have more than %(tags)d tags.",
            "%(posts)d posts were left as they are: they would have more than %(tags)d tags.",
            refused,
        )
        messages.warning(request, message % {"posts": refused, "tags": Post.MAX_TAGS})
    if not any(outcome):
        messages.info(request, _("Nothing was changed: those posts are not in your library any more."))


def _ask_or_delete(request: Request, ids: list[int]) -> HttpResponse:
    """The question carries the posts that it counts, so that no others are deleted."""
    own = request.user.posts.live().filter(id__among=selections.bounded(ids))
    ids = list(own.values_list("pk", flat=True))
    if len(ids) <= _DELETED_UNASKED:
        return _delete(request, ids)
    context = {
        "count": len(ids),
        "confirmed": ",".join(map(str, ids)),
        "next": origin(request, reverse("library")),
        "days": trash.KEPT_FOR.days,
    }
    return render(request, "library/delete_many.html", context)


def _delete(request: Request, ids: list[int]) -> HttpResponse:
    count, moment = selections.delete_posts(request.user, ids)
    confirm_if(
        request,
        count,
        ngettext("Deleted %d post.", "Deleted %d posts.", count) % count,
        otherwise=_("Those posts were deleted already."),
        undo=reverse("posts_restore", query={"at": moment.isoformat()}) if count else "",
    )
    return redirect(origin(request, reverse("library")))
