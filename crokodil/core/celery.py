"""The Celery application, and the queues that keep slow work away from rounds."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crokodil.settings")

ROUNDS = "rounds"
IMPORTS = "imports"
REBUILDS = "rebuilds"
NETWORK = "network"
KNOWLEDGE = "knowledge"

app = Celery("crokodil")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.conf.task_default_queue = REBUILDS
app.conf.task_routes = {
    "crokodil.recommendations.tasks.fill_round": {"queue": ROUNDS},
    "crokodil.operations.tasks.sweep": {"queue": ROUNDS},
    "crokodil.knowledge.tasks.consult": {"queue": NETWORK},
    "crokodil.knowledge.tasks.try_connections": {"queue": NETWORK},
    "crokodil.knowledge.tasks.*": {"queue": KNOWLEDGE},
    "crokodil.operations.tasks.start_*": {"queue": KNOWLEDGE},
    "crokodil.exchange.tasks.*": {"queue": IMPORTS},
    "crokodil.teaching.tasks.send_digests": {"queue": NETWORK},
    "crokodil.lti.tasks.*": {"queue": NETWORK},
    "crokodil.feeds.tasks.*": {"queue": NETWORK},
    "crokodil.lms.tasks.*": {"queue": IMPORTS},
    "crokodil.enrichment.tasks.read_upload": {"queue": IMPORTS},
    "crokodil.enrichment.tasks.*": {"queue": NETWORK},
}
