from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin
from crokodil.usage.models import Event, RelationSet


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    """That something was done, but not what was searched for, opened or saved."""

    fields = ["at", "user", "action", "group"]
    list_display = ["at", "user", "action", "group"]
    list_filter = ["action"]
    list_select_related = ["user", "group"]


@admin.register(RelationSet)
class RelationSetAdmin(UnlistedAdmin):
    list_display = ["__str__", "built_at"]
    exclude = ["file"]
