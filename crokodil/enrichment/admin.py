from django.contrib import admin

from crokodil.core.admin import PartAdmin
from crokodil.enrichment.models import Fetch, Upload


@admin.register(Fetch)
class FetchAdmin(PartAdmin):
    list_display = ["host", "checked_at", "next_at", "failures", "error"]
    search_fields = ["host"]


@admin.register(Upload)
class UploadAdmin(PartAdmin):
    exclude = ["file"]
    list_display = ["name", "size", "error"]
    search_fields = ["name"]
