"""The admin site's forms for accounts and memberships."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from crokodil.accounts import admins
from crokodil.accounts.models import Membership, User


class AccountForm(auth.UserChangeForm):
    def clean(self) -> dict[str, Any]:
        if not all(map(self.cleaned_data.get, admins.RIGHTS)):
            admins.require_another(self.instance)
        return super().clean() or {}


class PasswordForm(auth.AdminPasswordChangeForm):
    unlock = forms.BooleanField(
        label=_("Unlock the account"),
        required=False,
        help_text=_(
            "Tick this only if you give the password to the learner yourself. Otherwise their own things "
            "stay locked until they sign in with a browser that they used before."
        ),
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        if not user.is_learner:
            del self.fields["unlock"]

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean() or {}
        if not cleaned["set_usable_password"]:
            admins.require_another(self.user)
        return cleaned


class MembershipForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        user, role = self.cleaned_data.get("user"), self.cleaned_data.get("role")
        if user and role == Membership.Role.TEACHER and not user.is_teacher:
            raise ValidationError(_("“%s” is not a teacher. An admin can make them one.") % user.username)
        return super().clean() or {}
