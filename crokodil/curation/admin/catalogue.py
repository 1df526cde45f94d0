from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.accounts.models import User
from crokodil.core.editing import locked_if_sent
from crokodil.core.text import storable
from crokodil.curation import catalogue
from crokodil.curation.admin.base import (
    CurationAdmin,
    Request,
    answer,
    ids_of,
    refusals,
    require,
    sent,
    tell,
    within_limit,
)
from crokodil.curation.admin.rulings import RulingActions
from crokodil.curation.forms import AddressesForm, EntryForm, FileForm, PasteForm
from crokodil.curation.models import CatalogueEntry
from crokodil.exchange.imports import cancel_import, queue_import
from crokodil.library.models import Audience, Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import search

_ADDRESSES_AT_ONCE = 100


class CatalogueActions(CurationAdmin):
    """For a list some of whose rows are in the catalogue."""

    def entries_among(self, chosen: QuerySet) -> PostQuerySet:
        return catalogue.entries().filter(id__among=ids_of(chosen))

    def has_remove_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("curation.delete_catalogueentry")

    def has_edit_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("curation.change_catalogueentry")

    def _entries(self, request: HttpRequest, chosen: QuerySet) -> list[Post]:
        if not (entries := list(self.entries_among(chosen).only("title", "url", "resource", "owner"))):
            messages.warning(request, _("None of those is in the catalogue. Learners’ posts are left alone."))
        return entries

    @admin.action(description=gettext_lazy("Remove from the catalogue…"), permissions=["remove"])
    def remove(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if not (entries := self._entries(request, chosen)):
            return None
        if answer(request, chosen):
            tell(
                request,
                catalogue.remove(actor=request.user, resources=[each.resource_id for each in entries]),
            )
            return None
        return self.question(
            request,
            chosen,
            title=_("Remove these from the catalogue?"),
            introduction=_("Whoever has saved one of these links keeps their own post of it."),
            names=entries,
            button=_("Remove"),
        )

    @admin.action(description=gettext_lazy("Replace the catalogue’s address…"), permissions=["edit"])
    def readdress(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        entries = self._entries(request, chosen)
        if not entries or not within_limit(request, entries, _ADDRESSES_AT_ONCE):
            return None
        form = AddressesForm(answer(request, chosen), entries)
        if form.is_valid():
            with refusals(request, form):
                tell(request, catalogue.readdress(actor=request.user, addresses=form.addresses()))
                return None
        return self.question(
            request,
            chosen,
            title=_("Replace addresses"),
            introduction=_(
                "Give the new address, or none to leave an entry. Learners’ posts keep the old one."
            ),
            names=[],
            form=form,
            button=_("Replace"),
        )


@admin.register(CatalogueEntry)
class CatalogueAdmin(CatalogueActions, RulingActions):
    list_display = ["name", "site", "tags", "state"]
    list_display_links = ["name"]
    list_filter = ["dead"]
    search_fields = ["title"]
    ordering = ["-pk"]
    actions = ["feature", "readdress", "remove"]
    resource_field = "resource"
    introduction = gettext_lazy(
        "Everybody sees these links. The search is a library’s, so tag: and site: work too."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(owner=User.objects.catalogue(), deleted_at=None)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not (typed := storable(search_term)):
            return queryset, False
        found = Q(url__icontains=typed)
        with suppress(ValidationError):
            listing = search(User.objects.catalogue(), Post.objects.all(), typed, own=True).listing
            rest = [] if listing.rest is None else ids_of(listing.rest)
            found |= Q(id__among=[*listing.first, *rest])
        return queryset.filter(found), False

    def describe(self, rows: list[Any]) -> None:
        prefetch_related_objects(rows, "taggings")

    @admin.display(description=gettext_lazy("title"), ordering="title")
    def name(self, post: Post) -> str:
        return Truncator(str(post)).chars(120)

    @admin.display(description=gettext_lazy("site"))
    def site(self, post: Post) -> str:
        return post.site

    @admin.display(description=gettext_lazy("tags"))
    def tags(self, post: Post) -> str:
        return Truncator(", ".join(tagging.label for tagging in post.taggings.all())).chars(80)

    @admin.display(description=gettext_lazy("state"))
    def state(self, post: Post) -> str:
        marks = {
            _("Not shown"): post.audience != Audience.EVERYONE,
            _("Featured"): post.featured,
            _("Dead link"): post.dead,
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("curation.add_catalogueentry")

    def pages(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"upload/": self.upload_view, "imports/<int:pk>/": self.import_view}

    def tools(self, request: HttpRequest) -> dict[str, Any]:
        return {"upload": _("Upload a file")} if self.has_add_permission(request) else {}

    def add_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        require(self.has_add_permission(request))
        form = PasteForm(sent(request))
        if form.is_valid():
            with refusals(request, form):
                deed = catalogue.add(actor=request.user, drafts=form.drafts())
                counts = {"new": deed.posts, "known": deed.count - deed.posts}
                messages.success(request, _("Added: %(new)d. There already: %(known)d.") % counts)
                return redirect(self.url() if self.has_view_permission(request) else "admin:index")
        return self.page(request, "form", title=_("Add links to the catalogue"), form=form, button=_("Add"))

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        may_edit = self.has_edit_permission(request)
        require(may_edit if request.method == "POST" else self.has_view_permission(request))
        with locked_if_sent(request, User.objects.catalogue()):
            post = self.row(request, object_id)
            form = EntryForm(sent(request), post)
            if form.is_valid():
                with refusals(request, form):
                    tell(request, catalogue.edit(actor=request.user, post=post, draft=form.draft()))
                    return redirect(self.url())
        return self.page(
            request, "form", title=_("Edit a catalogue entry"), form=form, button=may_edit and _("Save")
        )

    def upload_view(self, request: Request) -> HttpResponse:
        require(self.has_add_permission(request))
        owner, form = User.objects.catalogue(), FileForm(sent(request), request.FILES or None)
        if form.is_valid():
            with refusals(request, form):
                return redirect(self.url("import", queue_import(owner=owner, **form.cleaned_data).pk))
        imports = owner.imports.order_by("-pk")[:20]
        return self.page(
            request, "upload", title=_("Upload a file"), form=form, button=_("Upload"), imports=imports
        )

    def import_view(self, request: Request, pk: int) -> HttpResponse:
        require(self.has_add_permission(request))
        job = get_object_or_404(User.objects.catalogue().imports, pk=pk)
        may_undo = self.has_remove_permission(request)
        if "cancel" in request.POST:
            cancel_import(job)
            return redirect(request.path)
        if request.method == "POST":
            require(may_undo or "undo" not in request.POST)
            act = catalogue.undo_import if "undo" in request.POST else catalogue.confirm_import
            act(actor=request.user, job=job)
            return redirect(request.path)
        response = self.page(
            request, "import", title=job.name, job=job, may_undo=may_undo, is_offline=settings.OFFLINE
        )
        if job.due_at:
            response["Refresh"] = "2"
        return response
