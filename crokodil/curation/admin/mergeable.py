"""The pages that suggest duplicates and merge them, for links and for tags."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.curation.admin.base import Request, SummarisedAdmin, ids_of, require, within_limit
from crokodil.curation.merging import MAX_AT_ONCE
from crokodil.curation.summaries import Summary

_GROUPS = 25


class Group(NamedTuple):
    rows: list[Summary]
    """The likeliest to be kept first."""

    @property
    def ids(self) -> list[int]:
        return [row.pk for row in self.rows]

    @property
    def value(self) -> str:
        return ",".join(map(str, sorted(self.ids)))


class MergeableAdmin(SummarisedAdmin):
    likeness: Any
    consequences: Any

    def similar(self) -> list[list[int]]:
        raise NotImplementedError

    def merge_all(self, request: Request, groups: Sequence[tuple[int, list[int]]]) -> None:
        """Each is what to keep, and all of its group."""
        raise NotImplementedError

    def warnings(self, group: Group) -> list[str]:
        return []

    def pages(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"duplicates/": self.duplicates_view, "merge/": self.merge_view}

    def tools(self, request: HttpRequest) -> dict[str, Any]:
        return {"duplicates": _("Likely duplicates")}

    @admin.action(description=gettext_lazy("Merge…"), permissions=["curate"])
    def merge(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if not within_limit(request, ids := ids_of(chosen), MAX_AT_ONCE):
            return None
        return redirect(f"{self.url('merge')}?group={','.join(map(str, ids))}")

    def duplicates_view(self, request: Request) -> HttpResponse:
        require(self.has_view_permission(request))
        page = Paginator(self.similar(), _GROUPS).get_page(request.GET.get("page"))
        return self.page(
            request,
            "duplicates",
            title=_("Likely duplicates"),
            introduction=self.likeness,
            page=page,
            groups=self._groups(list(page)),
            merge_url=self.has_curate_permission(request) and self.url("merge"),
        )

    def merge_view(self, request: Request) -> HttpResponse:
        require(self.has_curate_permission(request))
        if not (groups := self._groups(self._asked_for(request))):
            messages.error(request, _("Choose two or more to merge."))
            return redirect(self.url())
        if request.method == "POST":
            kept = [(_numbers(request.POST.get(f"keep-{group.value}", "")), group.ids) for group in groups]
            if all(len(keep) == 1 and keep[0] in ids for keep, ids in kept):
                self.merge_all(request, [(keep[0], ids) for keep, ids in kept])
                return redirect(self.url("duplicates" if "suggested" in request.GET else "changelist"))
            messages.error(request, _("Choose which to keep."))
        shown = [(group, self.warnings(group)) for group in groups]
        return self.page(request, "merge", title=_("Merge"), introduction=self.consequences, groups=shown)

    def _asked_for(self, request: HttpRequest) -> list[list[int]]:
        """Less what is no longer in the list, as after a double click."""
        groups = [_numbers(value)[:MAX_AT_ONCE] for value in request.GET.getlist("group")[:_GROUPS]]
        left = set(ids_of(self.get_queryset(request).filter(id__among=[pk for ids in groups for pk in ids])))
        return [[pk for pk in ids if pk in left] for ids in groups]

    def _groups(self, groups: list[list[int]]) -> list[Group]:
        found = self.summaries([pk for ids in groups for pk in ids])
        return [Group(sorted((found[pk] for pk in ids), key=_precedence)) for ids in groups if len(ids) > 1]


def _precedence(row: Summary) -> tuple[object, ...]:
    return bool(row.dead), not row.marks.get("catalogue"), -row.posts, len(row.name), row.name


def _numbers(text: str) -> list[int]:
    return list(dict.fromkeys(int(part) for part in text.split(",") if part.isdecimal() and len(part) < 18))
