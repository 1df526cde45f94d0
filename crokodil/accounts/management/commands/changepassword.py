from typing import Any

from django.contrib.auth.management.commands import changepassword

from crokodil.accounts.models import User


class Command(changepassword.Command):
    """Django's command, taking the username in any case."""

    def handle(self, *args: Any, **options: Any) -> str | None:
        if user := User.objects.named(options["username"] or "").first():
            options["username"] = user.username
        return super().handle(*args, **options)
