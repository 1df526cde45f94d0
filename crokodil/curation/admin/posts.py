from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _

from crokodil.curation import moderation
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience, Post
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
        is_wider = audience != Audience.narrowest(audience, self.instance.chosen_audience)
        if is_wider and "audience" in self.changed_data:
            raise forms.ValidationError(_("Only its owner can show a post to more people."))
        return audience

    def clean_tags(self) -> object:
        return parse_tags(self.cleaned_data["tags"])

    def clean(self) -> dict[str, Any]:
        typed = super().clean() or {}
        draft = Draft.of(self.instance.url, title=typed.get("title", ""), note=typed.get("note", ""))
        return typed | {"title": draft.title, "note": draft.note}


@admin.register(Post)
class PostAdmin(admin.ModelAdmin):
    form = PostForm
    readonly_fields = ["owner", "url", "saved_at"]
    list_display = ["__str__", "owner", "audience", "saved_at"]
    list_filter = ["audience"]
    list_select_related = ["owner"]
    search_fields = ["title", "url", "owner__username"]
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: Any, obj: Post, form: forms.ModelForm, change: bool) -> None:
        changed = {name: form.cleaned_data[name] for name in form.changed_data}
        moderation.edit_post(actor=request.user, post=obj, **changed)
