from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group, Site, User
from crokodil.accounts.usernames import fold
from crokodil.accounts.zones import zone_choices
from crokodil.core.editing import EditFormMixin
from crokodil.core.guesses import Guesses
from crokodil.web.forms.base import LongSelect


class SetupForm(forms.Form):
    name = forms.CharField(label=_("Your name"), max_length=150, required=False)
    username = forms.CharField(
        label=_("Username"), max_length=150, widget=forms.TextInput({"autocomplete": "username"})
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        help_text=_("At least 8 characters, and not a common one."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    starter = forms.BooleanField(
        label=_("Add the starter catalogue"),
        required=False,
        initial=True,
        help_text=_(
            "Links to open learning pages in five school subjects, so that there is something to recommend "
            "on the first day. They come with CROKODIL: nothing is downloaded or sent."
        ),
    )
    signup = forms.TypedChoiceField(
        label=_("Who may sign up"),
        choices=Site.Signup,
        initial=Site.Signup.INVITED,
        required=False,
        empty_value=Site.Signup.INVITED,
    )


class ProfileForm(EditFormMixin, forms.ModelForm):
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("As my browser")), *settings.LANGUAGES]
    )
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        required=False,
        widget=LongSelect,
        choices=lambda: [("", _("Take it from this browser")), *zone_choices()],
    )

    class Meta:
        model = User
        fields = ["name", "language", "time_zone"]
        labels = {"name": _("Your name")}
        help_texts = {"name": _("Shown beside what you share.")}


class ClosingForm(forms.Form):
    """Somebody who signs in elsewhere has no password, and types their username."""

    _GUESSES = Guesses("closing", allowed=5, seconds=300)

    def __init__(self, data: QueryDict | None, user: User) -> None:
        super().__init__(data)
        self.user = user
        self.fields["proof"] = (
            forms.CharField(label=_("Your password"), strip=False, widget=forms.PasswordInput())
            if user.has_usable_password()
            else forms.CharField(label=_("Type your username, %s") % user.username)
        )

    def clean_proof(self) -> None:
        user, given = self.user, self.cleaned_data["proof"]
        if not user.has_usable_password():
            if fold(given) != fold(user.username):
                raise ValidationError(_("That is not your username."))
        elif self._GUESSES.are_used_up(user.pk):
            raise ValidationError(_("Too many wrong passwords were tried. Wait five minutes."))
        elif not user.check_password(given):
            self._GUESSES.count(user.pk)
            raise ValidationError(_("That is not your present password."))


class GroupForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=Group.MAX_NAME, error_messages={"required": _("A group needs a name.")}
    )


class RenameGroupForm(EditFormMixin, GroupForm):
    def __init__(self, data: QueryDict | None, group: Group) -> None:
        super().__init__(data, initial={"name": group.name})


class FriendForm(forms.Form):
    username = forms.CharField(max_length=150, error_messages={"required": _("Type your friend's username.")})
