from contextlib import suppress
from dataclasses import astuple
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from crokodil.core.editing import EditFormMixin, Values, Versions, merge_lists
from crokodil.exchange.values import export_limit
from crokodil.library.changes import Change
from crokodil.library.drafts import Draft
from crokodil.library.forest import Forest
from crokodil.library.links import clean_url, find_link
from crokodil.library.models import Audience, Post, TagType
from crokodil.library.search.syntax import MAX_QUERY
from crokodil.library.tags import TypedTag, format_tags, parse_tags
from crokodil.web.forms.base import ActivityField, ForestForm, file_input

AUDIENCE_HINTS = {
    Audience.PRIVATE: _("Nobody else, wherever you file it."),
    Audience.ACTIVITY: _("Whoever shares an activity that you file it in."),
    Audience.FRIENDS: _("Those people, and your friends."),
    Audience.EVERYONE: _("All who are signed in to this site."),
}


class PostForm(forms.Form):
    url = forms.CharField(
        label=_("Link"),
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "off", "placeholder": "https://"}),
    )
    title = forms.CharField(label=_("Title"), required=False, max_length=Post.MAX_TITLE)
    note = forms.CharField(
        label=_("Note"), required=False, max_length=Post.MAX_NOTE, widget=forms.Textarea({"rows": 3})
    )
    tags = forms.CharField(
        label=_("Tags"),
        required=False,
        help_text=_(
            "Separate them with commas. A tag is a topic unless you begin it with person:, location:, "
            "event:, genre: or other:"
        ),
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "off"}),
    )
    activities = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        error_messages={
            "invalid_choice": _("An activity that you chose was deleted or is no longer shared.")
        },
    )
    audience = forms.ChoiceField(choices=Audience, initial=Audience.ACTIVITY)

    def __init__(self, *args: Any, forest: Forest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.forest = forest
        self["activities"].field.choices = forest.choices()  # type: ignore[attr-defined]

    @staticmethod
    def values_of(change: Change) -> dict[str, Any]:
        return {
            "url": change.post.url,
            "title": change.post.title,
            "note": change.post.note,
            "tags": format_tags(change.tags),
            "activities": sorted(change.activities),
            "audience": change.post.audience,
        }

    def clean_url(self) -> str:
        typed = self.cleaned_data["url"]
        try:
            return clean_url(typed)
        except ValidationError:
            if " " in typed and (link := find_link(typed)):  # Such as "Look https://e.org/a".
                return clean_url(link)
            raise

    def clean_tags(self) -> tuple[TypedTag, ...]:
        return parse_tags(self.cleaned_data["tags"])

    def draft(self) -> Draft:
        return Draft.of(**self.cleaned_data)

    def ticked_activities(self) -> set[int]:
        return {int(pk) for pk in self["activities"].value() or () if str(pk).isdecimal()}

    def audiences(self) -> list[tuple[Audience, Any]]:
        return list(AUDIENCE_HINTS.items())


class EditPostForm(EditFormMixin, PostForm):
    def __init__(self, data: QueryDict | None, *, stored: Change, forest: Forest) -> None:
        initial = self.values_of(stored) | {"activities": sorted(stored.activities & forest.ids())}
        super().__init__(data, initial=initial, forest=forest)
        self._title_was_found = stored.post.title_found

    def merge_field(self, name: str, versions: Versions) -> Values:
        if name == "title" and self._title_was_found and versions.changed_here:
            return versions.sent
        if name == "tags" and versions.changed_here and versions.changed_elsewhere:
            with suppress(ValidationError):  # The field says what is wrong.
                return [_merge_tags(*(" ".join(typed) for typed in astuple(versions)))]
        if name == "audience" and (narrower := self._audience_of_new_words(versions)):
            wider = Audience(versions.sent[0] if versions.changed_here else versions.stored[0])
            self.conflicts[name] = _(
                "In one place the text was changed, and in another the post was shared with “%s”. "
                "Read it, then choose who may see it."
            ) % (wider.label,)
            return [narrower]
        return super().merge_field(name, versions)

    def _audience_of_new_words(self, audience: Versions) -> str | None:
        """Return the audience for which one side wrote something, if the other side has widened it."""
        opened, sent, stored = (" ".join(values) for values in astuple(audience))
        if not {opened, sent, stored} <= set(Audience.values):
            return None
        words = {name: each for name, each in self.versions.items() if name in ("title", "note", "tags")}
        differing = [(name, each) for name, each in words.items() if each.sent != each.stored]
        wrote_here = any(each.changed_here for _name, each in differing)
        wrote_elsewhere = any(
            each.changed_elsewhere and not (name == "title" and self._title_was_found)
            for name, each in differing
        )
        if (wrote_here and sent == opened) or (wrote_elsewhere and stored == opened):
            other = stored if sent == opened else sent
            return opened if Audience.narrowest(opened, other) != other else None
        return None


def _merge_tags(*typed: str) -> str:
    """Merge the tags as they were opened, sent and stored. The spelling that was sent wins."""
    opened, sent, stored = ({str(tag.identity): tag for tag in parse_tags(each)} for each in typed)
    spelt = stored | sent
    return format_tags(spelt[key] for key in merge_lists(list(opened), list(sent), list(stored)))


class LibraryFilter(ForestForm):
    q = forms.CharField(
        label=_("Search"),
        required=False,
        max_length=MAX_QUERY,
        widget=forms.SearchInput({"autocomplete": "off", "autocapitalize": "off"}),
    )
    scope = forms.ChoiceField(
        label=_("Saved by"), required=False, choices=[("", _("Me")), ("all", _("Anybody"))]
    )
    type = forms.ChoiceField(label=_("Tag type"), required=False, choices=[("", _("Any")), *TagType.choices])
    activity = ActivityField(label=_("Activity"), none=_("Any"))


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        widget=file_input(export_limit()),
        help_text=_(
            "An export from a browser, Pocket, Pinboard, Raindrop, Diigo, Instapaper, Zotero or CROKODIL; "
            "a spreadsheet or a text file with links; or a course exported as a Common Cartridge."
        ),
    )


class ImportForm(forms.Form):
    audience = forms.ChoiceField(
        label=_("Who may see the new links"),
        required=False,
        choices=[("", _("Only me, or as the file says")), *Audience.choices],
        help_text=_("Only a CROKODIL export says who may see each link."),
    )
