from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin
from crokodil.rosters.models import Handout, Issue, Listing


@admin.register(Handout)
class HandoutAdmin(ReadOnlyAdmin):
    list_display = ["group", "teacher", "created_at"]
    list_select_related = ["group", "teacher"]
    exclude = ["request"]


@admin.register(Issue)
class IssueAdmin(UnlistedAdmin):
    list_display = ["user", "handout"]
    exclude = ["seal"]


@admin.register(Listing)
class ListingAdmin(UnlistedAdmin):
    list_display = ["user", "handout", "outcome"]
    exclude = ["marks"]
