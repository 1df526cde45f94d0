from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from crokodil.accounts import invitations
from crokodil.accounts.models import User


class SignupForm(forms.Form):
    """What we add to allauth's sign-up form."""

    name = forms.CharField(
        label=_("Your name"),
        max_length=150,
        required=False,
        help_text=_("As your classmates know you."),
        widget=forms.TextInput({"autocomplete": "name"}),
    )

    def signup(self, request: HttpRequest, user: User) -> None:
        user.name = self.cleaned_data["name"]
        user.save(update_fields=["name"])
        invitations.accept(request, user)
