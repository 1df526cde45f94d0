from crokodil.core.celery import app
from crokodil.lti import rosters
from crokodil.lti.models import RosterSync


@app.task
def sync_roster(sync_id: int) -> None:
    RosterSync.attempt(sync_id, rosters.run)
