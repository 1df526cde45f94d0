import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from crokodil.library.forest import Forest


@contextmanager
def errors_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Show a service's refusal on the form, and carry on after the block."""
    try:
        yield
    except ValidationError as error:
        form.add_error(field, error.messages)


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The data of a form that has no page of its own on which to show errors."""
    if not form.is_valid():
        raise ValidationError([str(error) for errors in form.errors.values() for error in errors])
    return form.cleaned_data


def file_input(limit: int, accept: str = "") -> forms.FileInput:
    """With JavaScript, a file that is too large is refused before it is sent."""
    too_large = format_lazy(_("The file is larger than {} MB."), limit >> 20)
    return forms.FileInput({"data-limit": limit, "data-too-large": too_large, "accept": accept or False})


class LongSelect(forms.Select):
    """Django renders a template for each option, which for hundreds takes longer than the rest of a page."""

    def render(
        self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None
    ) -> SafeString:
        chosen = self.format_value(value)
        rows = ((pk, " selected" if str(pk) in chosen else "", label) for pk, label in self.choices)
        options = "".join(
            f'<option value="{pk}"{mark}>{html.escape(str(label))}</option>' for pk, mark, label in rows
        )
        attributes = flatatt({**self.build_attrs(self.attrs, attrs), "name": name})
        return format_html("<select{}>{}</select>", attributes, mark_safe(options))


class ActivityField(forms.TypedChoiceField):
    """One of the viewer's activities, or None."""

    widget = LongSelect

    def __init__(self, *, none: Any = "", **kwargs: Any) -> None:
        gone = {"invalid_choice": _("That activity was deleted, or is no longer shared with you.")}
        super().__init__(required=False, empty_value=None, error_messages=gone, **kwargs)
        self.none = none

    def offer(self, forest: Forest) -> None:
        self.choices = lambda: [("", self.none), *forest.choices()]  # Only once they are needed.
        self.coerce = lambda pk: forest[int(pk)]


class ForestForm(forms.Form):
    """A form whose `ActivityField`s offer the activities of a forest."""

    def __init__(self, *args: Any, forest: Forest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            if isinstance(field, ActivityField):
                field.offer(forest)


class ContextForm(forms.Form):
    """The activity that a request is about, if any."""

    activity = forms.IntegerField(required=False)
