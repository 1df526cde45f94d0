from typing import Any

from crokodil.core import jobs
from crokodil.core.commands import SiteCommand
from crokodil.recommendations import snapshots


class Command(SiteCommand):
    help = "Do all pending background work now, in this process, then exit."

    def handle(self, **options: Any) -> None:
        self.progress("Bringing the snapshot up to date")
        snapshots.refresh()
        self.progress("Running imports and filling rounds")
        if done := jobs.run_unfinished():
            snapshots.refresh()
        self.stdout.write(f"Up to date. Jobs done: {done}.")
