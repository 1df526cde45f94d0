"""The Celery application, and the queues that keep slow work away from rounds."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crokodil.settings")

ROUNDS = "rounds"
IMPORTS = "imports"
REBUILDS = "rebuilds"

app = Celery("crokodil")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
