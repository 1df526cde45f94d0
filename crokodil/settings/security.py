"""The key, the site's address, TLS, and what pages and the fetcher may reach."""

from ipaddress import ip_network
from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from crokodil.core.folders import stored_secret_key
from crokodil.settings.environment import DATA_DIR, env, listed, number

_given_key = env.str("CROKODIL_SECRET_KEY", "")
SECRET_KEY = _given_key or stored_secret_key(DATA_DIR)
SECRET_KEY_FILE = None if _given_key else DATA_DIR / "secret_key"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *listed("CROKODIL_HOSTS")]

SITE_URL = env.str("CROKODIL_URL", "").strip().rstrip("/")
if SITE_URL:
    _site = urlsplit(SITE_URL)
    if _site.scheme not in ("http", "https") or not _site.hostname or _site.path:
        raise ImproperlyConfigured("CROKODIL_URL must be an address like https://crokodil.example.org.")
    ALLOWED_HOSTS.append(f"[{_site.hostname}]" if ":" in _site.hostname else _site.hostname)

# The site itself speaks plain HTTP, so an https address means that a proxy stands before it.
_has_tls = urlsplit(SITE_URL).scheme == "https"
PROXIES = number("CROKODIL_PROXIES", int(_has_tls), "proxies")
if _has_tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_HOST, CSRF_TRUSTED_ORIGINS = urlsplit(SITE_URL).netloc, [SITE_URL]
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 180 * 24 * 3600, True
    SECURE_HSTS_PRELOAD = True  # Browsers' lists take a domain only at a year, which is its owner's choice.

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

try:
    FETCH_ALLOWED = [ip_network(part) for part in listed("CROKODIL_FETCH_ALLOWED")]
except ValueError as error:
    raise ImproperlyConfigured(
        f"CROKODIL_FETCH_ALLOWED must list ranges like 10.2.0.0/16: {error}."
    ) from None
