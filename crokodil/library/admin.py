from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group
from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin, is_own_page
from crokodil.library.models import (
    Activity,
    Filing,
    Hiding,
    PostText,
    PublicChange,
    Resource,
    Ruling,
    SearchEntry,
    Share,
    Tag,
    Tagging,
    Withdrawal,
    Withholding,
)
from crokodil.library.sharing import shared_activities


@admin.register(Activity)
class ActivityAdmin(admin.ModelAdmin):
    fields = ["name", "description", "done", "part_of", "owner", "group", "created_by"]
    readonly_fields = ["part_of", "owner", "group", "created_by"]
    list_display = ["name", "part_of", "owner", "group", "done"]
    list_select_related = ["parent", "owner", "group"]
    search_fields = ["name"]
    ordering = ["pk"]

    def get_queryset(self, request: HttpRequest) -> Any:
        shared_parent = shared_activities().filter(pk=OuterRef("parent"))
        return super().get_queryset(request).annotate(has_shared_parent=Exists(shared_parent))

    @admin.display(description=_("part of"))
    def part_of(self, activity: Any) -> object:
        """A shared branch can hang in a tree that its owner keeps to themselves."""
        return activity.parent if activity.has_shared_parent else self.get_empty_value_display()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Activity | None = None) -> bool:
        """A group's root goes only with its group."""
        return not (obj and obj.group_id and is_own_page(self, request)) and super().has_delete_permission(
            request, obj
        )


@admin.register(Group)
class GroupAdmin(admin.ModelAdmin):
    list_display = ["name", "deleted_at"]
    search_fields = ["name"]
    ordering = ["name"]

    def save_model(self, request: HttpRequest, obj: Group, form: forms.ModelForm, change: bool) -> None:
        obj.save()
        Activity.objects.update_or_create(group=obj, defaults={"name": obj.name})


@admin.register(Share)
class ShareAdmin(ReadOnlyAdmin):
    """Only a tree's managers let people in."""

    list_display = ["activity", "user", "group"]
    list_select_related = ["activity", "user", "group"]


@admin.register(Resource, Tag)
class KeyedAdmin(UnlistedAdmin):
    search_fields = ["key"]


@admin.register(Tagging, PostText, SearchEntry)
class PostPartAdmin(UnlistedAdmin):
    list_display = ["__str__", "post"]


@admin.register(Filing)
class FilingAdmin(PostPartAdmin):
    list_display = ["post", "activity", "filed_at"]


@admin.register(Hiding)
class HidingAdmin(ReadOnlyAdmin):
    list_display = ["resource", "owner", "group", "hidden_by", "hidden_at"]


@admin.register(Ruling, Withholding)
class RulingAdmin(UnlistedAdmin):
    """They are made and lifted under Curation."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False


admin.site.register([PublicChange, Withdrawal], UnlistedAdmin)
