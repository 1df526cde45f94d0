from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.memberships import INVITATION, join_group
from crokodil.accounts.models import Group, User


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
        if group := Group.objects.live().filter(join_code=request.session.pop(INVITATION, "")).first():
            join_group(user=user, group=group)
