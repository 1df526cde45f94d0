from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin
from crokodil.recommendations.models import Exploration, Round, RoundItem, Snapshot


@admin.register(Snapshot)
class SnapshotAdmin(ReadOnlyAdmin):
    list_display = ["generation", "posts", "built_at"]
    exclude = ["file"]


@admin.register(Exploration)
class ExplorationAdmin(ReadOnlyAdmin):
    list_display = ["started_at", "learner", "origin"]


@admin.register(Round)
class RoundAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "late", "failed", "attempts", "created_at"]
    list_filter = ["state", "late", "failed"]


@admin.register(RoundItem)
class RoundItemAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "resource", "score", "stars"]
