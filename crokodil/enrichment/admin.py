from django.contrib import admin

from crokodil.enrichment.models import Fetch, Upload
from crokodil.library.admin import PostPartAdmin


@admin.register(Fetch)
class FetchAdmin(PostPartAdmin):
    list_display = ["host", "checked_at", "next_at", "failures", "error"]
    search_fields = ["host"]


@admin.register(Upload)
class UploadAdmin(PostPartAdmin):
    exclude = ["file"]
    list_display = ["name", "size", "error"]
    search_fields = ["name"]
