import hashlib
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest
from django.urls import reverse

from crokodil.accounts import browsers, invitations, locks
from crokodil.accounts.models import User
from crokodil.accounts.usernames import fold


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return invitations.may_sign_up(request)

    def clean_username(self, username: str, shallow: bool = False) -> str:
        username = User.normalize_username(username)
        super().clean_username(username, shallow=True)
        if User.objects.named(username).exists():
            raise self.validation_error("username_taken")
        return username

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        """Check a username and a password. allauth's backend would leave the case to the database."""
        self.pre_authenticate(request, **credentials)
        user, password = User.objects.named(credentials["username"]).first(), credentials["password"]
        if not user:
            make_password(password)  # So that the time taken does not tell who has an account.
        if not (user and user.check_password(password)):
            return None
        self._rollback_login_failed_rl_usage()
        locks.note_sign_in(user, password)
        return user

    def set_password(self, user: User, password: str) -> None:
        """Store a password that its owner has chosen, and nothing else of an account that may be stale."""
        user.set_password(password)
        user.save(update_fields=["password"])
        browsers.forget(user)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """Wrong guesses count against a password, so that a new one works at once."""
        name = str(credentials.get("username", ""))
        hashed = User.objects.named(name).values_list("password", flat=True).first() or ""
        return hashlib.sha256(f"{fold(name)}\n{hashed}".encode()).hexdigest()

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("settings")

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *args: Any, **kw: Any
    ) -> None:
        """The page that follows makes signing in and out plain enough."""
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, template, *args, **kw)
