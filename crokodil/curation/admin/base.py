"""What the pages share: permissions, asking before acting, and saying what was done."""

from collections.abc import Callable, Collection, Iterator, Sequence, Sized
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.accounts.models import User
from crokodil.core.admin import PartAdmin
from crokodil.curation.models import Deed
from crokodil.curation.summaries import Summary

SHOWN = 30
"""How many of the chosen rows a question lists."""


class Request(HttpRequest):
    user: User


class _DescribedList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        cast(CurationAdmin, self.model_admin).describe(list(self.result_list))


class CurationAdmin(PartAdmin):
    """A list with actions. A row's own page shows no more than its columns."""

    change_list_template = "admin/curation/list.html"
    list_display_links: Any = None
    show_facets = admin.ShowFacets.NEVER
    introduction: Any = ""

    def describe(self, rows: list[Any]) -> None:
        """Look up, for a whole page of rows, what their columns need."""

    def pages(self) -> dict[str, Callable[..., HttpResponse]]:
        """Further views, by route."""
        return {}

    def tools(self, request: HttpRequest) -> dict[str, Any]:
        """The labels of the links above the list, by the name of the view."""
        return {}

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _DescribedList

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                route, self.admin_site.admin_view(view), name=self._name(view.__name__.removesuffix("_view"))
            )
            for route, view in self.pages().items()
        ]
        return [*own, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        tools = [(self.url(name), label) for name, label in self.tools(request).items()]
        title = capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(
            request, {"tools": tools, "title": title, "introduction": self.introduction}
        )

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.list_display

    get_readonly_fields = get_fields

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        if found := super().get_object(request, object_id, from_field):
            self.describe([found])
        return found

    def has_curate_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"curation.change_{self.opts.model_name}")

    def has_block_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("curation.add_blocking")

    def url(self, name: str = "changelist", *args: int) -> str:
        return reverse(f"admin:{self._name(name)}", args=args)

    def _name(self, view: str) -> str:
        return f"curation_{self.opts.model_name}_{view}"

    def row(self, request: HttpRequest, object_id: str) -> Any:
        if found := self.get_object(request, object_id):
            return found
        raise Http404

    def page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        common = {**self.admin_site.each_context(request), "opts": self.opts, "back": self.url()}
        return render(request, f"admin/curation/{template}.html", common | context)

    def question(
        self, request: HttpRequest, chosen: QuerySet, *, names: Sequence[object], **context: Any
    ) -> HttpResponse:
        """The page that asks before an action. It repeats the action with what `answer` looks for."""
        kept = ("action", "select_across", ACTION_CHECKBOX_NAME)
        hidden = [(name, value) for name in kept for value in request.POST.getlist(name)]
        if "confirmed" in request.POST and not answer(request, chosen):
            messages.warning(request, _("The list has changed meanwhile, so nothing was done. Look again."))
        hidden.append(("confirmed", str(chosen.count())))
        back = request.get_full_path()
        return self.page(request, "form", hidden=hidden, back=back, **listed(names), **context)


class SummarisedAdmin(CurationAdmin):
    """For a list of links or tags, whose columns read each row's `summary`."""

    def summaries(self, ids: Collection[int]) -> dict[int, Summary]:
        raise NotImplementedError

    def describe(self, rows: list[Any]) -> None:
        found = self.summaries([row.pk for row in rows])
        for row in rows:
            row.summary = found[row.pk]

    @admin.display(description=gettext_lazy("posts"))
    def posts(self, row: Any) -> int:
        return int(row.summary.posts)


def answer(request: HttpRequest, chosen: QuerySet) -> QueryDict | None:
    """What was sent, if the admin has confirmed an action on as many rows as it would reach now."""
    return request.POST if request.POST.get("confirmed") == str(chosen.count()) else None


def listed(names: Sequence[object]) -> dict[str, Any]:
    return {"names": names[:SHOWN], "more": max(0, len(names) - SHOWN)}


def sent(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def ids_of(rows: QuerySet, field: str = "pk") -> list[int]:
    return list(dict.fromkeys(rows.values_list(field, flat=True)))


def require(permitted: bool) -> None:
    if not permitted:
        raise PermissionDenied


def tell(request: HttpRequest, *deeds: Deed) -> None:
    if not (done := [deed for deed in deeds if deed.count]):
        messages.info(request, _("There was nothing to change."))
        return
    totals = {"count": sum(deed.count for deed in done), "posts": sum(deed.posts for deed in done)}
    message = _("%(action)s: %(count)d. Posts affected: %(posts)d.")
    messages.success(request, message % {"action": done[0], **totals})


@contextmanager
def refusals(request: HttpRequest, form: forms.BaseForm | None = None) -> Iterator[None]:
    """Show a service's refusal, and carry on after the block."""
    try:
        yield
    except ValidationError as error:
        if form:
            form.add_error(None, error.messages)
        else:
            messages.error(request, " ".join(error.messages))


def within_limit(request: HttpRequest, rows: Sized, limit: int) -> bool:
    if len(rows) > limit:
        messages.error(request, _("Choose at most %d for that.") % limit)
    return len(rows) <= limit
