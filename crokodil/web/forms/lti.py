from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.web.forms.base import LongSelect


class LinkForm(forms.Form):
    name = forms.CharField(
        label=_("Or add a new activity under it"),
        required=False,
        max_length=Activity.MAX_NAME,
        help_text=_("Type its name, and the link leads to the new one."),
    )

    def __init__(self, *args: Any, forest: Forest) -> None:
        super().__init__(*args)
        self.fields["activity"] = forms.TypedChoiceField(
            label=_("Activity"),
            choices=forest.choices(),
            coerce=lambda pk: forest[int(pk)],
            widget=LongSelect,
            error_messages={"invalid_choice": _("That activity was deleted, or is no longer in this class.")},
        )
        self.order_fields(["activity", "name"])
