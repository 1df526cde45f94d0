"""Edit forms that store only what their user changed, by a three-way merge."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any

from django import forms
from django.db import models, transaction
from django.http import HttpRequest, QueryDict
from django.utils.choices import flatten_choices
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from crokodil.core.text import one_line, paragraphs

_OPENED_WITH = "opened_with"

Values = list[str]
"""A field's value as a browser sends it. That of an unticked box is empty."""


@dataclass(frozen=True)
class Versions:
    """A field as the form first showed it, as its user sent it, and as it is stored now."""

    opened: Values
    sent: Values
    stored: Values

    @property
    def changed_here(self) -> bool:
        return self.sent != self.opened

    @property
    def changed_elsewhere(self) -> bool:
        return self.stored != self.opened


def merge_lists(opened: Values, sent: Values, stored: Values) -> Values:
    """Keep what either side added, and drop what either removed."""
    removed = set(opened) - (set(sent) & set(stored))
    return [value for value in dict.fromkeys([*sent, *stored]) if value not in removed]


class EditFormMixin(forms.BaseForm):
    """Merges what was sent with what others have stored since the form was opened.

    `initial` is what is stored now, so read it and save the result under one lock. The page must
    render `opened_with`. A field that both sides changed is an error that quotes the stored value,
    and sending the form once more replaces that.
    """

    versions: dict[str, Versions]
    conflicts: dict[str, str]

    def opened_with(self) -> SafeString:
        """Render the hidden record of what is stored."""
        stored = {field.name: _values(field, field.initial) for field in self._merged_fields()}
        record = json.dumps(stored, ensure_ascii=False)
        return format_html('<input type="hidden" name="{}" value="{}">', _OPENED_WITH, record)

    def full_clean(self) -> None:
        self.versions, self.conflicts = dict(self._versions()), {}
        merged = {name: self.merge_field(name, versions) for name, versions in self.versions.items()}
        if merged and isinstance(self.data, QueryDict):
            self.data = data = self.data.copy()
            for name, values in merged.items():
                if values != self.versions[name].sent:
                    data.setlist(self[name].html_name, values)
        super().full_clean()
        for name, message in self.conflicts.items():
            self.add_error(name, message)
        if self.conflicts:
            advice = _(
                "Not saved yet: this was changed while you were editing. Saving again keeps only what is in "
                "the form, so copy over anything that should stay."
            )
            self.add_error(None, advice)

    def merge_field(self, name: str, versions: Versions) -> Values:
        """Return the value that the field is to have, and note a conflict in `conflicts`."""
        if not versions.changed_here:
            return versions.stored
        if _takes_several(self[name]):
            return merge_lists(*astuple(versions))
        if versions.changed_elsewhere and _words(versions.sent) != _words(versions.stored):
            self.conflicts[name] = _conflict(self[name], versions.stored)
        return versions.sent

    def _merged_fields(self) -> Iterator[forms.BoundField]:
        """Leave out what the page does not show, such as a password."""
        for field in self:
            widget = field.field.widget
            is_shown = getattr(widget, "render_value", True) and not widget.needs_multipart_form
            if is_shown and not (field.field.disabled or isinstance(widget, forms.MultiWidget)):
                yield field

    def _versions(self) -> Iterator[tuple[str, Versions]]:
        try:
            record = dict(json.loads(self.data[_OPENED_WITH]))
        except (KeyError, TypeError, ValueError, RecursionError):
            return
        for field in self._merged_fields():
            if isinstance(opened := record.get(field.name), list):
                sent, stored = _values(field, field.data), _values(field, field.initial)
                yield field.name, Versions(list(map(str, opened)), sent, stored)


def _takes_several(field: forms.BoundField) -> bool:
    return isinstance(field.field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField)


def _values(field: forms.BoundField, value: Any) -> Values:
    value = field.field.prepare_value(value)
    if isinstance(field.field, forms.BooleanField):
        return ["on"] if value else []
    if _takes_several(field):
        return sorted(map(str, value or ()))
    return ["" if value is None else paragraphs(str(value))]


def _words(values: Values) -> str:
    return one_line(" ".join(values))


def _conflict(field: forms.BoundField, stored: Values) -> str:
    if not any(stored):
        return _("Meanwhile, this was emptied. Your version is above.")
    choices: Any = flatten_choices(getattr(field.field.widget, "choices", ()))
    text = next((label for value, label in choices if str(value) == stored[0]), stored[0])
    return _("Your version is above. Meanwhile, this was saved: “%s”") % text


@contextmanager
def locked_if_sent(request: HttpRequest, row: models.Model) -> Iterator[None]:
    """For a form that was sent, read the row afresh and make its other editors wait."""
    if request.method != "POST":
        yield
        return
    with transaction.atomic():
        row.refresh_from_db(from_queryset=row.__class__._default_manager.select_for_update(no_key=True))
        yield
