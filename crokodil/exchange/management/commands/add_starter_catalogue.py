from typing import Any

from crokodil.core.commands import SiteCommand
from crokodil.exchange.starter import add_starter_catalogue
from crokodil.knowledge.building import install_starter_pack


class Command(SiteCommand):
    help = "Add the starter links to the catalogue, as the set-up page offers to."

    def handle(self, **options: Any) -> None:
        install_starter_pack()
        self.stdout.write(f"{add_starter_catalogue()} links added.")
