from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from crokodil.library.models import Activity
from crokodil.recommendations.models import Exploration, Round
from crokodil.web.forms.base import ActivityField, ContextForm, ForestForm
from recommender.explore import SURPRISE


class OriginForm(ContextForm):
    topic = forms.CharField(required=False, max_length=Exploration.MAX_TOPIC)
    exact = forms.BooleanField(required=False)
    resource = forms.IntegerField(required=False, min_value=1)
    submission = forms.CharField(required=False, max_length=32)


class RatingsForm(forms.Form):
    def __init__(self, *args: Any, round: Round, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.items = {f"stars-{pk}": pk for pk in round.items.values_list("pk", flat=True)}
        for name in self.items:
            self.fields[name] = forms.IntegerField(required=False, min_value=1, max_value=5)

    def clean(self) -> dict[str, Any]:
        """Only the items that were sent. One sent empty loses its rating."""
        return {
            "stars": {pk: self.cleaned_data.get(name) for name, pk in self.items.items() if name in self.data}
        }


class SurpriseForm(forms.Form):
    STEPS = {0: _("More like this"), SURPRISE: _("A good mix"), 0.55: _("More variety"), 1: _("Surprise me")}

    surprise = forms.FloatField(required=False, min_value=0, max_value=1)

    @classmethod
    def steps(cls, surprise: float) -> list[tuple[str, str, bool]]:
        """Each one's value and label, and whether it is the nearest. The API may have set any value."""
        nearest = min(cls.STEPS, key=lambda step: abs(step - surprise))
        return [
            (str(surprise if step == nearest else step), str(label), step == nearest)
            for step, label in cls.STEPS.items()
        ]


class KeepForm(ForestForm):
    activity = ActivityField(label=_("File them in"), none=_("No activity: just my library"))
    new_name = forms.CharField(
        label=_("Or name a new activity"),
        required=False,
        max_length=Activity.MAX_NAME,
        help_text=_("It becomes a part of the one chosen above."),
    )
    items = forms.TypedMultipleChoiceField(
        coerce=int, error_messages={"required": _("Tick at least one item.")}
    )

    def __init__(self, *args: Any, items: list[int], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self["items"].field.choices = [(pk, pk) for pk in items]  # type: ignore[attr-defined]
