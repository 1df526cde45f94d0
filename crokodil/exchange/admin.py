from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin
from crokodil.exchange.models import Import, ImportStep


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    list_display = ["name", "owner", "stage", "done", "total", "error", "created_at"]
    exclude = ["file"]


admin.site.register(ImportStep, UnlistedAdmin)
