from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin
from crokodil.usage.models import Event


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ["at", "user", "action", "resource", "activity"]
    list_filter = ["action"]
    list_select_related = ["user", "resource", "activity"]
