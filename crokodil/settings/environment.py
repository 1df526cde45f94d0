"""What the other parts of the settings build on."""

import gc
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured

from crokodil.core.folders import default_data_dir, prepare_data_dir

env = environ.Env()

# Python would look for cycles after every 700 new objects, which takes a tenth of a large job's time.
gc.set_threshold(10_000, 10, 50)


def number(name: str, default: int, unit: str) -> int:
    value = env.str(name, "").strip() or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a number of {unit}.")
    return int(value)


def listed(name: str) -> list[str]:
    return [part.strip() for part in env.list(name, default=[]) if part.strip()]


DATA_DIR = prepare_data_dir(Path(env.str("CROKODIL_DATA_DIR", "") or default_data_dir()))
REDIS_URL = env.str("REDIS_URL", "")
DEBUG = env.bool("CROKODIL_DEBUG", False)
OFFLINE = env.str("CROKODIL_OFFLINE", "").strip().lower() not in ("", "0", "false", "no", "off")
