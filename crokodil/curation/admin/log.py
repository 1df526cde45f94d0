from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy

from crokodil.core.admin import UnlistedAdmin
from crokodil.core.text import caseless, storable
from crokodil.curation import log
from crokodil.curation.admin.base import CurationAdmin
from crokodil.curation.models import Deed, HeldArticle, Retagging, Review

_AT_FIRST = 3


@admin.register(Deed)
class DeedAdmin(CurationAdmin):
    list_display = ["at", "who", "subjects", "count", "posts"]
    list_filter = ["action", "actor_name", "at"]
    list_select_related = ["actor"]
    search_fields = ["domains"]
    ordering = ["-pk"]
    introduction = gettext_lazy("What admins have done. Search for an address, a domain or a tag.")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not (typed := storable(search_term)):
            return queryset, False
        named, wanted = log.subjects(list(queryset)), caseless(typed)
        ids = [pk for pk, names in named.items() if any(wanted in caseless(name) for name in names)]
        return queryset.filter(id__among=ids), False

    def describe(self, rows: list[Any]) -> None:
        named = log.subjects(rows)
        for deed in rows:
            deed.named = named[deed.pk]

    @admin.display(description=gettext_lazy("who"), ordering="actor_name")
    def who(self, deed: Deed) -> str:
        if deed.actor and deed.actor.is_active:
            return deed.actor.distinct_name
        return deed.actor_name or self.get_empty_value_display()

    @admin.display(description=gettext_lazy("what"))
    def subjects(self, deed: Any) -> str:
        context = {"deed": deed, "first": deed.named[:_AT_FIRST], "rest": deed.named[_AT_FIRST:]}
        return render_to_string("admin/curation/subjects.html", context)


admin.site.register([Retagging, Review, HeldArticle], UnlistedAdmin)
