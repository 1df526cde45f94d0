"""Celery, and what its scheduler asks for how often."""

from crokodil.settings.environment import DATA_DIR, OFFLINE, REDIS_URL, number

STUDY_LANES = max(1, number("CROKODIL_KNOWLEDGE_WORKERS", 1, "workers"))

if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "crokodil.core.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(DATA_DIR / "queue")),
        "polling_interval": 0.03,
    }
CELERY_DB_REUSE_MAX = 10_000  # Tasks keep their connection as requests do; see core.celery.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # No request waits for the broker: the sweep sends it again.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Files are slow to ask. On Redis, one worker must not hoard what others could do.
CELERY_WORKER_PREFETCH_MULTIPLIER = 2 if REDIS_URL else 64
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in {
        **({} if OFFLINE else {"crokodil.enrichment.tasks.start_fetches": 1}),
        **({} if OFFLINE else {"crokodil.feeds.tasks.start_checks": 5}),
        "crokodil.operations.tasks.start_chores": 1,
        "crokodil.operations.tasks.sweep": 3,
        "crokodil.operations.tasks.start_consultation": 20,
        "crokodil.recommendations.tasks.refresh_snapshot": 20,
        "crokodil.usage.tasks.refresh_relations": 60,
        "crokodil.teaching.tasks.check_classes": 5,
        "crokodil.teaching.tasks.send_digests": 900,
        "crokodil.recommendations.tasks.relearn_weights": 600,
        "crokodil.operations.tasks.clear_out": 3600,
    }.items()
}
