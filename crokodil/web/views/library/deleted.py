"""Finding and restoring what was deleted."""

from typing import cast

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from crokodil.exchange.deleted import Deleted
from crokodil.library import trash
from crokodil.library.models.posts import PostQuerySet
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.bulk import DeletedFilter, ticked
from crokodil.web.http import Request, confirm, confirm_if, go_back

_PAGE_SIZE = 50


def _shown(request: Request) -> Deleted:
    return Deleted.of(request.user, **cleaned(DeletedFilter(request.GET)))


@require_safe
def index(request: Request) -> HttpResponse:
    shown = _shown(request)
    page = Paginator(shown.posts, _PAGE_SIZE).get_page(request.GET.get("page"))
    rows = trash.with_newer_posts(request.user, cast(PostQuerySet, page.object_list))
    context = {
        "shown": shown,
        "page": page,
        "rows": rows,
        "in_bulk": page.has_other_pages() or (len(rows) > 1 and not all(row.newer for row in rows)),
        "days": trash.KEPT_FOR.days,
    }
    return render(request, "library/deleted.html", context)


@require_POST
def restore(request: Request) -> HttpResponse:
    """Restore what was deleted at one moment, the ticked posts, or the list that the address filters."""
    user, activities = request.user, 0
    if "at" in request.GET:
        posts = user.posts.filter(deleted_at=forms.DateTimeField().clean(request.GET["at"]))
    elif "everything" in request.POST:
        shown = _shown(request)
        posts, (activities, refusals) = shown.posts, shown.restore_activities()
        if refusals:
            messages.warning(request, " ".join([_("Not all activities were restored."), *refusals[:3]]))
    else:
        posts = user.posts.filter(id__among=ticked(request.POST))
    _report(request, trash.restore_posts(user, posts), activities)
    return go_back(request)


def _report(request: Request, outcome: trash.Restoration, activities: int) -> None:
    restored, saved_again, left = outcome
    if restored:
        confirm(request, ngettext("Restored %d post.", "Restored %d posts.", restored) % restored)
    if activities:
        confirm(
            request, ngettext("Restored %d activity.", "Restored %d activities.", activities) % activities
        )
    if saved_again:
        message = ngettext(
            "%d post stays under Deleted, because you have saved its link again. "
            "You can get its note and tags back there.",
            "%d posts stay under Deleted, because you have saved their links again. "
            "You can get their notes and tags back there.",
            saved_again,
        )
        messages.info(request, message % saved_again)
    if left:
        message = ngettext(
            "%d more is left. Restore again to get it too.",
            "%d more are left. Restore again to get them too.",
            left,
        )
        messages.info(request, message % left)
    if not (any(outcome) or activities):
        messages.info(request, _("There is nothing to restore."))


@require_POST
def restore_words(request: Request, pk: int) -> HttpResponse:
    added, narrowed_to = trash.restore_words(get_object_or_404(request.user.posts.deleted(), pk=pk))
    confirm_if(
        request,
        added,
        _("The note and tags are added to your newer post."),
        otherwise=_("Your newer post has that note and those tags already."),
    )
    if narrowed_to:
        message = _("So that they reach nobody new, that post is now for “%s”. Edit it to share it again.")
        messages.info(request, message % narrowed_to.label)
    return go_back(request)
