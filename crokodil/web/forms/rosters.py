from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.functional import lazy
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from crokodil.core.wording import grouped
from crokodil.rosters.reader import read_file, read_text
from crokodil.rosters.tables import MAX_BYTES, MAX_PEOPLE
from crokodil.web.forms.base import errors_on, file_input


class RosterForm(forms.Form):
    """Once valid, it has the `roster` among its cleaned data."""

    names = forms.CharField(
        label=_("Paste the names"),
        required=False,
        strip=False,
        max_length=500_000,
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
        help_text=_("One on each line, or cells copied from a spreadsheet."),
    )
    file = forms.FileField(
        label=_("Or upload a roster"),
        required=False,
        widget=file_input(MAX_BYTES, ".csv,.tsv,.txt,.xlsx"),
        help_text=format_lazy(
            _("CSV or Excel from Moodle, Canvas or a spreadsheet, with up to {} people."),
            lazy(grouped, str)(MAX_PEOPLE),
        ),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if data["file"] and data["names"].strip():
            raise ValidationError(_("Paste names or choose a file, but not both at once."))
        if data["file"]:
            with errors_on(self, "file"):
                data["roster"] = read_file(data["file"].read(MAX_BYTES + 1))
        elif data["names"].strip():
            with errors_on(self, "names"):
                data["roster"] = read_text(data["names"])
        else:
            raise ValidationError(_("Paste names or choose a file."))
        return data
