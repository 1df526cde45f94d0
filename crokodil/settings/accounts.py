"""Signing in, and mail to teachers."""

from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from crokodil.settings.environment import env

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
] + [{"NAME": "crokodil.accounts.locks.NotACardValidator"}]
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

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    globals().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("CROKODIL_EMAIL_FROM", "") or "crokodil@localhost"
EMAIL_TIMEOUT = 20
