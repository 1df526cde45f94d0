"""Settings. With nothing set this is the embedded site; see docs/running.md for the variables."""

import gc
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from crokodil.core.folders import default_data_dir, prepare_data_dir, stored_secret_key

env = environ.Env()

# Python would look for cycles after every 700 new objects, which takes a tenth of a large job's time.
gc.set_threshold(10_000, 10, 50)


def _number(name: str, default: int, unit: str) -> int:
    value = env.str(name, "").strip() or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a number of {unit}.")
    return int(value)


DATA_DIR = prepare_data_dir(Path(env.str("CROKODIL_DATA_DIR", "") or default_data_dir()))
REDIS_URL = env.str("REDIS_URL", "")

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = env.bool("CROKODIL_DEBUG", False)
SECRET_KEY = env.str("CROKODIL_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("CROKODIL_HOSTS", default=[])]

SITE_URL = env.str("CROKODIL_URL", "").strip().rstrip("/")
if SITE_URL:
    if not (_site_host := urlsplit(SITE_URL).hostname) or urlsplit(SITE_URL).path:
        raise ImproperlyConfigured("CROKODIL_URL must be an address like https://crokodil.example.org.")
    ALLOWED_HOSTS.append(f"[{_site_host}]" if ":" in _site_host else _site_host)

INSTALLED_APPS = [
    "crokodil.accounts",
    "crokodil.library",
    "crokodil.enrichment",
    "crokodil.knowledge",
    "crokodil.exchange",
    "crokodil.usage",
    "crokodil.recommendations",
    "crokodil.teaching",
    "crokodil.lms",
    "crokodil.rosters",
    "crokodil.lti",
    "crokodil.curation",
    "crokodil.feeds",
    "crokodil.privacy",
    "crokodil.laboratory",
    "crokodil.operations",
    "crokodil.web",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework.authtoken",
    "template_partials",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "crokodil.web.middleware.SizeLimitMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "crokodil.web.middleware.PreferencesMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "crokodil.web.middleware.SignInRequiredMiddleware",
    "crokodil.web.middleware.StudentViewMiddleware",
    "crokodil.web.middleware.RefusalMiddleware",
]

ROOT_URLCONF = "crokodil.urls"
WSGI_APPLICATION = "crokodil.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "crokodil.web.context.site",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "template_partials.templatetags.partials",
                "crokodil.web.templatetags.crokodil",
            ],
        },
    }
]

# Data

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

MEDIA_ROOT = DATA_DIR / "files"  # Only a view hands an upload out, after checking who asks.
IMPORT_LIMIT = _number("CROKODIL_IMPORT_MB", 200, "megabytes") << 20
UPLOAD_QUOTA = _number("CROKODIL_UPLOAD_QUOTA_MB", 2000, "megabytes") << 20
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # So that there is no collectstatic step.

# Fetching

OFFLINE = env.str("CROKODIL_OFFLINE", "").strip().lower() not in ("", "0", "false", "no", "off")
try:
    FETCH_ALLOWED = [ip_network(part.strip()) for part in env.list("CROKODIL_FETCH_ALLOWED", default=[])]
except ValueError as error:
    raise ImproperlyConfigured(
        f"CROKODIL_FETCH_ALLOWED must list ranges like 10.2.0.0/16: {error}."
    ) from None

# Concepts and meaning

KNOWLEDGE_DIR = DATA_DIR / "knowledge"
_text_model = env.str("CROKODIL_TEXT_MODEL", "").strip() or "Xenova/all-MiniLM-L6-v2"
TEXT_MODEL = "" if _text_model.lower() == "none" else _text_model

# Background work

if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "crokodil.core.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        **dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(DATA_DIR / "queue")),
        "polling_interval": 0.03,
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # No request waits for the broker: the sweep sends it again.
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 64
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

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "crokodil.accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_METHODS = {"username"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_SIGNUP_FORM_CLASS = "crokodil.accounts.forms.SignupForm"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
# A whole class shares one address; guesses at one account stay at five in five minutes.
ACCOUNT_RATE_LIMITS = {"login": "200/m/ip", "signup": "100/m/ip", "login_failed": "60/m/ip,600/h/ip,5/5m/key"}

_sso = {part: env.str(f"CROKODIL_OIDC_{part}", "").strip() for part in ("URL", "CLIENT_ID", "SECRET")}
if any(_sso.values()) and not all(_sso.values()):
    raise ImproperlyConfigured("Single sign-on needs CROKODIL_OIDC_URL, _CLIENT_ID and _SECRET together.")
SSO_NAME = _sso["URL"] and (env.str("CROKODIL_OIDC_NAME", "") or str(urlsplit(_sso["URL"]).hostname))
SSO_INVITES = env.bool("CROKODIL_OIDC_INVITES", False)
SSO_APP = {
    "provider_id": "sso",
    "name": SSO_NAME,
    "client_id": _sso["CLIENT_ID"],
    "secret": _sso["SECRET"],
    "settings": {
        "server_url": _sso["URL"].rstrip("/"),
        "scope": ["openid", "profile"],
        "oauth_pkce_enabled": True,
    },
}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [SSO_APP] if SSO_NAME else []}}
SOCIALACCOUNT_ADAPTER = "crokodil.accounts.single_sign_on.Adapter"

CSRF_FAILURE_VIEW = "crokodil.web.views.errors.csrf_failure"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# E-mail, for teachers' digests

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    globals().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("CROKODIL_EMAIL_FROM", "") or "crokodil@localhost"
EMAIL_TIMEOUT = 20

# API

API_RATE = _number("CROKODIL_API_RATE", 6000, "requests a minute, or 0 for no limit")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["crokodil.api.limits.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["crokodil.api.limits.RequestRate"],
    "DEFAULT_PARSER_CLASSES": ["crokodil.api.media.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "crokodil.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "crokodil.api.errors.handle",
    "FORMAT_SUFFIX_KWARG": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "CROKODIL",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "PATH_CONVERTER_OVERRIDES": {"id": int, "name": str},
    "ENUM_NAME_OVERRIDES": {
        "Audience": "crokodil.library.models.Audience",
        "ImportStage": "crokodil.exchange.models.Import.Stage",
        "RecipientKind": ["user", "group"],
        "ResourceKind": "crokodil.library.links.Kind",
        "RoundState": "crokodil.recommendations.models.Round.State",
        "FriendshipState": ["friends", "sent", "received"],
        "TagType": "crokodil.library.models.TagType",
    },
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("de", "Deutsch (von einem Sprachmodell übersetzt)")]
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "bibtexparser": {"level": "ERROR"},
        "pylatexenc": {"level": "ERROR"},
        "requests_hardened": {"level": "ERROR"},
        "django": {"handlers": [], "level": "ERROR"},
    },
}
