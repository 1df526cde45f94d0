from django.contrib import admin

from crokodil.core.admin import ReadOnlyAdmin
from crokodil.teaching.models import Alert, Comment, Digest, Goal, Holiday, Watch


@admin.register(Alert)
class AlertAdmin(ReadOnlyAdmin):
    list_display = ["raised_at", "group", "kind", "state"]
    list_filter = ["kind", "state"]


@admin.register(Comment)
class CommentAdmin(ReadOnlyAdmin):
    list_display = ["at", "author", "post", "group"]


@admin.register(Goal, Holiday, Watch)
class ClassPartAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "group"]


admin.site.register(Digest, ReadOnlyAdmin)
