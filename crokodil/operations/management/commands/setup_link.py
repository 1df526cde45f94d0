from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse

from crokodil.core.commands import SiteCommand
from crokodil.operations.first_run import issue_setup_token


class Command(SiteCommand):
    help = "Print the one-time link that makes a site's first admin. An earlier one stops working."

    def handle(self, **options: Any) -> None:
        if not (token := issue_setup_token()):
            raise CommandError("This site has an admin. `crokodil add_user NAME --admin` makes another.")
        self.stdout.write(settings.SITE_URL + reverse("setup", args=[token]))
