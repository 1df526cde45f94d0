"""The database, caches and stored files."""

from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from crokodil.settings.environment import DATA_DIR, REDIS_URL, env, number

_database: dict[str, Any] = (
    env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "crokodil.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    # Writers queue for the lock up front, instead of failing halfway through a transaction.
    _database["ENGINE"] = "crokodil.core.sqlite"
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-64000; PRAGMA secure_delete=ON",
    }
else:
    # Compiling a query, or starting helpers for it, takes longer than running one of ours.
    _quick = {"connect_timeout": 5, "options": "-c jit=off -c max_parallel_workers_per_gather=0"}
    _database["OPTIONS"] = _quick | _database.get("OPTIONS", {})
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Sign-in limits live in "default", so every web process must share it. "api" is written at each API
# request, which files are too slow for; without Redis there is one web process, and its memory will do.
CACHES: dict[str, dict[str, Any]]
_WEEK = 7 * 24 * 3600
if REDIS_URL:
    _redis = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    _impatient = {**_redis, "OPTIONS": {"socket_connect_timeout": 0.5, "socket_timeout": 0.5}}
    CACHES = {"default": _redis, "api": _impatient, "dbpedia": {**_impatient, "TIMEOUT": _WEEK}}
else:
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
            "LOCATION": str(DATA_DIR / "cache"),
        },
        "api": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 20_000},
        },
        "dbpedia": {  # Only the process that fills rounds uses it.
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "LOCATION": "dbpedia",
            "TIMEOUT": _WEEK,
            "OPTIONS": {"MAX_ENTRIES": 20_000},
        },
    }
# Apart from "default", where the many sites of an import would push the sign-in limits out.
CACHES["robots"] = {
    "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
    "LOCATION": "robots",
    "OPTIONS": {"MAX_ENTRIES": 1000},
}

MEDIA_ROOT = DATA_DIR / "files"  # Only a view hands an upload out, after checking who asks.
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "crokodil.core.files.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("CROKODIL_S3_BUCKET", "").strip():
    if not find_spec("storages"):
        raise ImproperlyConfigured("CROKODIL_S3_BUCKET needs the extra `s3`: pip install '.[s3]'")
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "file_overwrite": False, "max_memory_size": 8 << 20},
    }
IMPORT_LIMIT = number("CROKODIL_IMPORT_MB", 200, "megabytes") << 20
IMPORT_SECONDS = number("CROKODIL_IMPORT_SECONDS", 60, "seconds")
UPLOAD_QUOTA = number("CROKODIL_UPLOAD_QUOTA_MB", 2000, "megabytes") << 20

KNOWLEDGE_DIR = DATA_DIR / "knowledge"
_text_model = env.str("CROKODIL_TEXT_MODEL", "").strip() or "Xenova/all-MiniLM-L6-v2"
TEXT_MODEL = "" if _text_model.lower() == "none" else _text_model
