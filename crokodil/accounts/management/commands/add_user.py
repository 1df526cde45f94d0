from argparse import ArgumentParser
from typing import Any

from django.db import transaction
from rest_framework.authtoken.models import Token

from crokodil.accounts.people import create_user
from crokodil.core.commands import SiteCommand


class Command(SiteCommand):
    help = "Make an account, and print its API token as the last line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--password", help="without one, the account works only through its token")
        parser.add_argument("--teacher", action="store_true")
        parser.add_argument("--admin", action="store_true")

    @transaction.atomic
    def handle(self, *, name: str, password: str | None, teacher: bool, admin: bool, **options: Any) -> None:
        user = create_user(name, password=password or None, teacher=teacher, admin=admin)
        self.progress(f"Added {user.username}. API token:")
        self.stdout.write(Token.objects.create(user=user).key)
