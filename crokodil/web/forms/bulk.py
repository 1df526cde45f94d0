from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from crokodil.exchange.formats.link_list import titled_links
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Audience
from crokodil.library.tags import parse_tags, split_tags
from crokodil.usage.actions import MAX_AT_ONCE
from crokodil.usage.selections import Amendment
from crokodil.web.forms.base import ActivityField, ForestForm, cleaned
from crokodil.web.forms.posts import PostForm


class ManyLinksForm(PostForm):
    """The same tags, activities and audience for several links."""

    url = title = note = None  # type: ignore[assignment]
    links = forms.CharField(
        label=_("Links"), help_text=_("One on each line."), widget=forms.Textarea({"rows": 6, "wrap": "off"})
    )

    def clean_links(self) -> list[tuple[str, str]]:
        found: list[tuple[str, str]] = []
        for line in filter(str.strip, self.cleaned_data["links"].splitlines()):
            urls = titled_links(line)
            if not (urls or line.rstrip().endswith(":")):  # That is a heading.
                raise ValidationError(_("“%s” holds no web address.") % line[:80])
            found += urls.items()
        if not found:
            raise ValidationError(_("Paste at least one link."))
        if len(found) > MAX_AT_ONCE:
            raise ValidationError(_("For more than %d links, import them as a text file.") % MAX_AT_ONCE)
        return found

    def drafts(self) -> list[Draft]:
        common = {name: value for name, value in self.cleaned_data.items() if name != "links"}
        return [Draft.of(url, title=title, **common) for url, title in self.cleaned_data["links"]]


class SelectionForm(ForestForm):
    """What to do with the posts that are ticked."""

    tags = forms.CharField(label=_("Add tags"), required=False)
    remove_tags = forms.CharField(label=_("Remove tags"), required=False)
    activity = ActivityField(label=_("File in"))
    audience = forms.ChoiceField(
        label=_("Who may see them"), required=False, choices=[("", ""), *Audience.choices]
    )
    take_out = forms.BooleanField(
        label=_("Take them out of the activity that is shown, and its parts"), required=False
    )

    def __init__(self, *args: Any, shown: Activity | None, **kwargs: Any) -> None:
        super().__init__(*args, auto_id="selection_%s", **kwargs)
        self.shown = shown
        if shown is None:
            del self.fields["take_out"]

    def amendment(self) -> Amendment:
        given = cleaned(self)
        if not any(given.values()):
            raise ValidationError(_("Say what to change: tags, an activity or who may see them."))
        tags, remove_tags = parse_tags(given["tags"]), split_tags(given["remove_tags"])
        take_out_of = self.shown if given.get("take_out") else None
        return Amendment(tags, remove_tags, given["activity"], take_out_of, given["audience"])


class DeletedFilter(forms.Form):
    q = forms.CharField(required=False)
    undone = forms.IntegerField(required=False)


def ids_in(values: Iterable[str]) -> list[int]:
    return [int(pk) for pk in values if pk.isdecimal() and len(pk) < 19]


def ticked(data: QueryDict) -> list[int]:
    if ids := ids_in(data.getlist("post")):
        return ids
    raise ValidationError(_("Tick at least one of your posts."))
