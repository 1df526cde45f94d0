"""Accounts from an OpenID Connect provider. Only its id for the person and their name are kept."""

from typing import Any

from allauth.account.adapter import get_adapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from crokodil.accounts import invitations
from crokodil.accounts.models import Site, User
from crokodil.core.text import one_line


class Adapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        is_vouched_for = settings.SSO_INVITES and Site.current().signup != Site.Signup.CLOSED
        return is_vouched_for or invitations.may_sign_up(request)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        sociallogin.email_addresses, sociallogin.account.extra_data = [], {}
        if sociallogin.account.pk:
            sociallogin.account.save(update_fields=["extra_data"])

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """A local account of the same name is never taken for this person's."""
        user: User = sociallogin.user
        parts = " ".join(str(data.get(part) or "") for part in ("first_name", "last_name"))
        user.name = one_line(str(data.get("name") or parts))[:150]
        wanted = str(data.get("username") or "").partition("@")[0]
        user.username = get_adapter().generate_unique_username([wanted, user.name, "user"])
        return user

    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        user: User = super().save_user(request, sociallogin, form)
        invitations.accept(request, user)
        return user

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("settings")
