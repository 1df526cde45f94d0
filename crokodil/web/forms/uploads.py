from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from crokodil.enrichment.uploads import MAX_BYTES, File
from crokodil.library.drafts import Draft
from crokodil.web.forms.base import file_input
from crokodil.web.forms.posts import PostForm


class FileField(forms.FileField):
    def clean(self, *args: Any, **kwargs: Any) -> File:
        return File.sent(super().clean(*args, **kwargs))


class FileForm(PostForm):
    url = None  # type: ignore[assignment]
    file = FileField(
        label=_("File"),
        help_text=_("A PDF, PowerPoint, Word or text file, or captions."),
        widget=file_input(MAX_BYTES, accept=".pdf,.pptx,.docx,.txt,.md,.vtt,.srt"),
    )

    def draft(self) -> Draft:
        parts = dict(self.cleaned_data)
        return Draft.of(parts.pop("file").url, **parts)


class CaptionsForm(forms.Form):
    file = FileField(label=_("Captions (.vtt or .srt)"), widget=file_input(MAX_BYTES, accept=".vtt,.srt"))
