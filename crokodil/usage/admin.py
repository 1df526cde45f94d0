from django.contrib import admin

from crokodil.core.admin import PartAdmin, ReadOnlyAdmin
from crokodil.usage.models import Event, RelationSet


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ["at", "user", "action", "resource", "activity"]
    list_filter = ["action"]
    list_select_related = ["user", "resource", "activity"]


@admin.register(RelationSet)
class RelationSetAdmin(PartAdmin):
    list_display = ["__str__", "built_at"]
    exclude = ["file"]
