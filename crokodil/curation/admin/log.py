from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy

from crokodil.core.admin import UnlistedAdmin
from crokodil.core.text import caseless, storable
from crokodil.curation.admin.base import CurationAdmin
from crokodil.curation.models import Deed, HeldArticle, Retagging, Review
from crokodil.library.models import Resource, Tag

_AT_FIRST = 3


@admin.register(Deed)
class DeedAdmin(CurationAdmin):
    list_display = ["at", "actor", "subjects", "count", "posts"]
    list_filter = ["action", ("actor", admin.RelatedOnlyFieldListFilter), "at"]
    list_select_related = ["actor"]
    search_fields = ["domains"]
    ordering = ["-pk"]
    introduction = gettext_lazy(
        "What admins have done under Curation. Search for an address, a domain or a tag."
    )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not (typed := storable(search_term)):
            return queryset, False
        links = set(Resource.objects.filter(key__icontains=typed).values_list("pk", flat=True))
        tags = set(Tag.objects.filter(key__contains=caseless(typed)).values_list("pk", flat=True))
        rows = queryset.values_list("pk", "resources", "tags")
        ids = [
            pk for pk, of_links, of_tags in rows if links.intersection(of_links) or tags.intersection(of_tags)
        ]
        return queryset.filter(Q(id__among=ids) | Q(domains__icontains=typed)), False

    def describe(self, rows: list[Any]) -> None:
        links = {
            row.pk: row for row in Resource.objects.filter(id__among=[pk for d in rows for pk in d.resources])
        }
        tags = {row.pk: row for row in Tag.objects.filter(id__among=[pk for d in rows for pk in d.tags])}
        for deed in rows:
            named = [*deed.domains, *map(links.get, deed.resources), *map(tags.get, deed.tags)]
            deed.named = list(filter(None, named))

    @admin.display(description=gettext_lazy("what"))
    def subjects(self, deed: Any) -> str:
        context = {"deed": deed, "first": deed.named[:_AT_FIRST], "rest": deed.named[_AT_FIRST:]}
        return render_to_string("admin/curation/subjects.html", context)


admin.site.register([Retagging, Review, HeldArticle], UnlistedAdmin)
