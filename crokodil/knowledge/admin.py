from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from crokodil.core.admin import PartAdmin, ReadOnlyAdmin
from crokodil.knowledge.models import Removal, Services, Study
from crokodil.knowledge.removals import restore_concept
from crokodil.library.admin import PostPartAdmin


@admin.register(Services)
class ServicesAdmin(PartAdmin):
    """Its one row has a page on the site itself."""

    exclude = ["wikifier_key"]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        return redirect("knowledge")


@admin.register(Study)
class StudyAdmin(PostPartAdmin):
    list_display = ["__str__", "generation", "model_version", "pack_version"]


@admin.register(Removal)
class RemovalAdmin(ReadOnlyAdmin):
    """Deleting one brings the concept back."""

    list_display = ["title", "resource", "at"]
    search_fields = ["title"]

    def delete_model(self, request: HttpRequest, obj: Removal) -> None:
        restore_concept(obj.title, resource=obj.resource_id)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Removal]) -> None:
        for removal in queryset:
            self.delete_model(request, removal)
