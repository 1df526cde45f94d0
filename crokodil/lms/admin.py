from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin
from crokodil.lms.models import (
    Course,
    EarlyVisit,
    LogImport,
    Material,
    Overlap,
    StaffMark,
    StatementKey,
    Voiding,
)


@admin.register(LogImport)
class LogImportAdmin(ReadOnlyAdmin):
    list_display = ["name", "group", "teacher", "stage", "done", "total", "error", "created_at"]
    exclude = ["file"]


@admin.register(StatementKey)
class StatementKeyAdmin(ReadOnlyAdmin):
    list_display = ["group", "teacher", "created_at", "used_at"]
    exclude = ["digest"]


admin.site.register([Course, EarlyVisit, Material, Overlap, StaffMark, Voiding], UnlistedAdmin)
