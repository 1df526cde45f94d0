from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from crokodil.exchange.formats.link_list import split_line
from crokodil.library.drafts import Draft
from crokodil.library.models import Audience
from crokodil.library.tags import TypedTag, parse_tags
from crokodil.usage.actions import MAX_AT_ONCE
from crokodil.web.forms.base import ActivityField, ForestForm
from crokodil.web.forms.posts import PostForm


class ManyLinksForm(PostForm):
    """The same tags, activities and audience for several links."""

    url = title = note = None  # type: ignore[assignment]
    links = forms.CharField(
        label=_("Links"), help_text=_("One on each line."), widget=forms.Textarea({"rows": 6, "wrap": "off"})
    )

    def clean_links(self) -> list[tuple[str, str]]:
        found = []
        for line in filter(str.strip, self.cleaned_data["links"].splitlines()):
            title, urls = split_line(line)
            if not urls:
                raise ValidationError(_("“%s” holds no web address.") % line[:80])
            found += [(url, title) for url in urls]
        if len(found) > MAX_AT_ONCE:
            raise ValidationError(_("For more than %d links, import them as a text file.") % MAX_AT_ONCE)
        return found

    def drafts(self) -> list[Draft]:
        common = {name: value for name, value in self.cleaned_data.items() if name != "links"}
        return [Draft.of(url, title=title, **common) for url, title in self.cleaned_data["links"]]


class SelectionForm(ForestForm):
    """What to do with the posts that are ticked. `action` names the field that says how."""

    action = forms.ChoiceField(choices=[(name, name) for name in ("tags", "activity", "audience", "delete")])
    tags = forms.CharField(label=_("Tags to add"), required=False)
    activity = ActivityField(label=_("File in"), none=_("Choose…"))
    audience = forms.ChoiceField(
        label=_("Who may see them"), required=False, choices=[("", _("Choose…")), *Audience.choices]
    )

    def clean_tags(self) -> tuple[TypedTag, ...]:
        return parse_tags(self.cleaned_data["tags"])

    def clean(self) -> dict[str, Any]:
        action = self.cleaned_data.get("action")
        if action in self.fields and not self.errors and not self.cleaned_data[action]:
            raise ValidationError(_("Fill in “%s” first.") % self.fields[action].label)
        return self.cleaned_data
