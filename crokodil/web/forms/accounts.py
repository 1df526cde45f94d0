from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Site, User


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


class NameForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name"]
        labels = {"name": _("Your name")}
        help_texts = {"name": _("Shown beside what you share.")}


class GroupForm(forms.Form):
    name = forms.CharField(max_length=200, error_messages={"required": _("A group needs a name.")})


class FriendForm(forms.Form):
    username = forms.CharField(max_length=150, error_messages={"required": _("Type your friend's username.")})
