from typing import Any

from crokodil.core import jobs
from crokodil.core.commands import SiteCommand
from crokodil.enrichment import schedule
from crokodil.feeds import subscriptions
from crokodil.knowledge import upkeep
from crokodil.recommendations import relearning
from crokodil.recommendations.corpus import snapshots
from crokodil.teaching import alerts
from crokodil.usage import relations


class Command(SiteCommand):
    help = "Do all pending background work now, in this process, then exit."

    def handle(self, **options: Any) -> None:
        self.progress("Bringing the snapshot up to date")
        snapshots.refresh()
        self.progress("Running imports, rounds and subscriptions, and reading files, pages and texts")
        done = 0
        # An import brings files and pages, and those bring texts to study.
        while (more := jobs.run_unfinished() + schedule.catch_up()) or _start_due():
            done += more
        if done:
            snapshots.refresh()
        self.progress("Finding relations in the events, and checking the classes for alerts")
        relations.refresh()
        alerts.check_all()
        self.progress("Relearning the blend's weights, if that is due")
        relearning.relearn_if_due()
        self.stdout.write(f"Up to date. Jobs done: {done}.")


def _start_due() -> int:
    return subscriptions.start_due() or upkeep.start_due()
