from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group
from crokodil.core.editing import EditFormMixin
from crokodil.library.models import Post
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Comment, Holiday, Watch
from crokodil.teaching.splitting import MAX_GROUPS
from crokodil.web.forms.base import ActivityField, ForestForm, LongSelect

_YEARS = timedelta(days=3660)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and abs(value - timezone.localdate()) > _YEARS:
            raise ValidationError(_("That is more than ten years away. Check the year."))


class GoalForm(EditFormMixin, forms.Form):
    statement = forms.CharField(
        label=_("Goal"),
        required=False,
        max_length=500,
        help_text=_("What should they be able to explain or do?"),
        widget=forms.Textarea({"rows": 2}),
    )
    due_on = DayField(label=_("Due date"), required=False)
    links_each = forms.IntegerField(
        label=_("Links that each learner should file"), required=False, min_value=1, max_value=1000
    )
    target = forms.TypedChoiceField(
        label=_("A link that they should arrive at"),
        required=False,
        coerce=int,
        empty_value=None,
        widget=LongSelect,
        help_text=_("One of those filed here. Alerts then tell how far from it a searching learner is."),
    )

    def __init__(self, *args: Any, filed: dict[int, Post], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self["target"].field.choices = [("", _("None")), *filed.items()]  # type: ignore[attr-defined]


class HolidayForm(forms.ModelForm):
    class Meta:
        model = Holiday
        fields = ["first_day", "last_day"]
        field_classes = dict.fromkeys(fields, DayField)


class AlertsForm(EditFormMixin, forms.ModelForm):
    address = forms.EmailField(
        label=_("E-mail me on days with new alerts"),
        required=False,
        max_length=254,
        help_text=_("Your address. The mail counts the alerts, and names no learner and no search."),
    )

    class Meta:
        model = Watch
        fields = ["alerts_per_day"]

    def __init__(self, *args: Any, can_email: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not can_email:
            del self.fields["address"]


class PlaceChoiceForm(ForestForm):
    activity = ActivityField(label=_("Activity"), none=_("Choose…"))

    def clean_activity(self) -> Any:
        if not self.cleaned_data["activity"]:
            raise ValidationError(_("Choose an activity."))
        return self.cleaned_data["activity"]


class AnswerForm(PlaceChoiceForm):
    """A link for an alert: one that was suggested, or any other."""

    resource = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)
    url = forms.CharField(
        label=_("Link"),
        required=False,
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "off", "placeholder": "https://"}),
    )
    title = forms.CharField(
        label=_("Title"),
        required=False,
        max_length=Post.MAX_TITLE,
        help_text=_("Leave it empty to take the page’s own."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        closed = _("Not all of these learners can open that activity. Choose another.")
        self.fields["activity"].error_messages["invalid_choice"] = closed


class SnoozeForm(forms.Form):
    days = forms.IntegerField(min_value=1, max_value=90)


class SplitForm(forms.Form):
    count = forms.IntegerField(label=_("Number of groups"), min_value=1, max_value=MAX_GROUPS)


class SeatingForm(forms.Form):
    """A menu for each learner. Only those that were changed count, so a stale page moves nobody back."""

    def __init__(self, *args: Any, ledger: Ledger) -> None:
        super().__init__(*args)
        self._parts = {str(part.pk): part for part in ledger.parts}
        choices = [("", _("No group")), *self._parts.items()]
        seats = {pk: key for key, part in self._parts.items() for pk in ledger.seats[part.pk]}
        for pk, learner in ledger.members.items():
            field = forms.ChoiceField(
                label=learner.distinct_name,
                required=False,
                initial=seats.get(pk, ""),
                show_hidden_initial=True,
                widget=LongSelect,
            )
            field.choices = lambda: choices
            self.fields[str(pk)] = field

    def places(self) -> dict[int, Group | None]:
        changed = (name for name in self.changed_data if name in self.data)
        return {int(name): self._parts.get(self.cleaned_data[name]) for name in changed}


class CommentForm(forms.Form):
    text = forms.CharField(
        label=_("Comment"), max_length=Comment.MAX_LENGTH, widget=forms.Textarea({"rows": 3})
    )
    for_class = forms.BooleanField(
        label=_("Show it to the class"),
        required=False,
        help_text=_("Otherwise only the post’s owner and the class’s teachers see it."),
    )

    def __init__(self, *args: Any, as_teacher: bool) -> None:
        super().__init__(*args)
        if not as_teacher:
            del self.fields["for_class"]
            self.fields["text"].label = _("Your answer")
            self.fields["text"].help_text = _("Only you and the class’s teachers see it.")


class HidingForm(forms.Form):
    groups = forms.TypedMultipleChoiceField(
        label=_("Hide it from"),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": _("Tick at least one class.")},
    )
    whole_link = forms.BooleanField(
        label=_("Hide every post of this link"),
        required=False,
        help_text=_(
            "If the page itself is unsuitable. That includes posts saved later, and the catalogue’s."
        ),
    )
    reason = forms.CharField(
        label=_("Reason"),
        required=False,
        max_length=300,
        help_text=_("Learners whose posts it hides are told it."),
    )

    def __init__(self, data: QueryDict | None, groups: list[Group], whole_link: bool) -> None:
        by_id = {str(group.pk): group for group in groups}
        super().__init__(data, initial={"groups": list(by_id), "whole_link": whole_link})
        field: Any = self.fields["groups"]
        field.choices, field.coerce = list(by_id.items()), by_id.get
