from crokodil.core.celery import app
from crokodil.lti import rosters
from crokodil.lti.models import RosterSync


@app.task
def sync_roster(sync_id: int) -> None:
    if job := RosterSync.claim(sync_id):
        rosters.run(job)
