"""Apps, middleware, templates, static files and languages."""

from pathlib import Path

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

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
    "crokodil.privacy.admin_config.AdminConfig",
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
    "crokodil.web.middleware.monitoring.MonitoringMiddleware",
    "crokodil.web.middleware.proxies.ClientAddressMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "crokodil.web.middleware.refusals.SizeLimitMiddleware",
    "crokodil.web.middleware.secret_key.SecretKeyMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "crokodil.web.middleware.locks.BrowserMiddleware",
    "crokodil.web.middleware.preferences.PreferencesMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "crokodil.web.middleware.sign_in.SignInRequiredMiddleware",
    "crokodil.web.middleware.locks.LockMiddleware",
    "crokodil.web.middleware.student_view.StudentViewMiddleware",
    "crokodil.web.middleware.refusals.RefusalMiddleware",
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

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # So that there is no collectstatic step.

LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("de", "Deutsch (von einem Sprachmodell übersetzt)")]
LOCALE_PATHS = [_PACKAGE / "locale"]
TIME_ZONE = "UTC"
