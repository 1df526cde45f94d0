"""The site's settings with a scratch data folder. Messages go nowhere: tests run jobs when they choose.

Tests in `live/` start the real thing, with its workers and broker.
"""

import atexit
import os
import shutil
import tempfile

os.environ["CROKODIL_DATA_DIR"] = tempfile.mkdtemp(prefix="crokodil-test-")
os.environ["CROKODIL_OFFLINE"] = "1"
os.environ["CROKODIL_TEXT_MODEL"] = "none"
atexit.register(shutil.rmtree, os.environ["CROKODIL_DATA_DIR"], ignore_errors=True)

from crokodil.settings import *  # noqa: E402, F403

CELERY_BROKER_URL = "memory://localhost"
CELERY_BROKER_TRANSPORT = None
CACHES = {name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"} for name in CACHES}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if not os.environ.get("DATABASE_URL"):
    DATABASES["default"]["TEST"] = {"NAME": ":memory:"}  # noqa: F405
