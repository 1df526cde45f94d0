from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group, User
from crokodil.core.editing import EditFormMixin
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.web.forms.base import ActivityField, ForestForm


class ActivityForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=Activity.MAX_NAME)
    description = forms.CharField(
        label=_("Description"),
        required=False,
        max_length=5000,
        help_text=_("What do you want to find out? Suggestions use these words."),
        widget=forms.Textarea({"rows": 3}),
    )


class EditActivityForm(EditFormMixin, ActivityForm):
    pass


class PlaceForm(ForestForm):
    parent = ActivityField(
        label=_("Part of"),
        none=_("Nothing: a top-level activity of mine"),
        help_text=_("Whoever can see that activity will see this one, and what is filed in it."),
    )


class NewActivityForm(PlaceForm, ActivityForm):
    pass


class MoveForm(PlaceForm):
    def __init__(self, *args: Any, activity: Activity, forest: Forest) -> None:
        super().__init__(*args, initial={"parent": activity.parent_id}, forest=forest)
        # Only the menu leaves the branch out, so that a stale form gets the service's reason.
        branch = {part.pk for part, _depth in forest.walk(activity)}
        menu = self.fields["parent"].widget
        menu.choices = [choice for choice in menu.choices if choice[0] not in branch]


class ShareForm(forms.Form):
    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        groups = {f"group-{group.pk}": group for group in Group.objects.of(user).order_by("name")}
        people = {f"user-{person.pk}": person for person in user.acquaintances()}
        self.recipients: dict[str, Group | User] = {**groups, **people}
        sections = [
            (_("Groups"), list(groups.items())),
            (_("People"), [(key, person.distinct_name) for key, person in people.items()]),
        ]
        self.fields["recipient"] = forms.TypedChoiceField(
            label=_("Share with"),
            choices=[("", _("Choose…")), *(section for section in sections if section[1])],
            coerce=self.recipients.get,
        )
