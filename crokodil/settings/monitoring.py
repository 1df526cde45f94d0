"""Logs and metrics."""

import logging

from django.core.exceptions import ImproperlyConfigured

from crokodil.settings.environment import DEBUG, env

METRICS_TOKEN = env.str("CROKODIL_METRICS_TOKEN", "").strip()

_usual = "json" if env.str("DATABASE_URL", "") else "text"
LOG_FORMAT = env.str("CROKODIL_LOG_FORMAT", "").strip().lower() or _usual
if LOG_FORMAT not in ("text", "json"):
    raise ImproperlyConfigured("CROKODIL_LOG_FORMAT must be text or json.")
logging.captureWarnings(LOG_FORMAT == "json")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "crokodil.core.logs.Text", "quotes": DEBUG},
        "json": {"()": "crokodil.core.logs.Json", "quotes": DEBUG},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "crokodil.requests": {"level": "INFO" if LOG_FORMAT == "json" else "WARNING"},
        "django": {"handlers": [], "level": "ERROR"},
        # These quote the files that they read, or the addresses that they ask for.
        **{
            name: {"level": "CRITICAL"}
            for name in ("bibtexparser", "pylatexenc", "requests_hardened", "urllib3")
        },
    },
}
