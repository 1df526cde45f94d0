"""Posts are changed through `library.posts` here too, so that search and snapshots follow."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group
from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin, is_own_page
from crokodil.library import posts
from crokodil.library.models import (
    Activity,
    Audience,
    Filing,
    Hiding,
    Post,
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
from crokodil.library.tags import format_tags, parse_tags, tags_of


class PostForm(forms.ModelForm):
    tags = forms.CharField(required=False, widget=forms.TextInput({"class": "vLargeTextField"}))

    class Meta:
        model = Post
        fields = ["title", "note", "audience"]
        widgets = {"title": forms.TextInput({"class": "vLargeTextField"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["tags"] = format_tags(tags_of(self.instance))
        self.initial["audience"] = self.instance.chosen_audience

    def clean_audience(self) -> str:
        audience: str = self.cleaned_data["audience"]
        if audience != Audience.narrowest(audience, self.instance.audience):
            raise forms.ValidationError(_("Only its owner can show a post to more people."))
        return audience

    def clean_tags(self) -> object:
        return parse_tags(self.cleaned_data["tags"])


@admin.register(Post)
class PostAdmin(admin.ModelAdmin):
    form = PostForm
    readonly_fields = ["owner", "url", "saved_at", "deleted_at"]
    list_display = ["__str__", "owner", "audience", "saved_at", "deleted_at"]
    list_filter = ["audience"]
    list_select_related = ["owner"]
    search_fields = ["title", "url", "owner__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Post]:
        """A site's first admin is often its teacher."""
        return Post.objects.exclude(audience=Audience.PRIVATE).order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Post, form: forms.ModelForm, change: bool) -> None:
        with posts.changing(obj) as edit:
            edit.give_title(obj.title)
            edit.post.note, edit.post.audience = obj.note, obj.audience
            edit.tags = form.cleaned_data["tags"]

    def delete_model(self, request: HttpRequest, obj: Post) -> None:
        posts.delete_post(obj)
        obj.delete()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Post]) -> None:
        for post in queryset:
            self.delete_model(request, post)


@admin.register(Activity)
class ActivityAdmin(admin.ModelAdmin):
    fields = ["name", "description", "done", "parent", "owner", "group", "created_by", "deleted_at"]
    readonly_fields = ["parent", "owner", "group", "created_by", "deleted_at"]
    list_display = ["name", "parent", "owner", "group", "done"]
    list_select_related = ["parent", "owner", "group"]
    search_fields = ["name"]
    ordering = ["pk"]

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
class ShareAdmin(admin.ModelAdmin):
    list_display = ["activity", "user", "group"]
    list_select_related = ["activity", "user", "group"]
    raw_id_fields = ["activity", "user", "group"]


@admin.register(Resource, Tag)
class KeyedAdmin(UnlistedAdmin):
    search_fields = ["key"]


@admin.register(Tagging, PostText, SearchEntry)
class PostPartAdmin(UnlistedAdmin):
    list_display = ["__str__", "post"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).exclude(post__audience=Audience.PRIVATE)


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
