"""The OpenID Connect login that a platform begins, and checking the token with which it ends.

Nothing is stored at the login. The browser keeps a signed note of the state, the nonce and the platform,
and a launch counts only if it comes with that note.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

import jwt
from django.core import signing
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from crokodil.lti import claims, keys
from crokodil.lti.claims import LTI
from crokodil.lti.errors import LtiError
from crokodil.lti.models import Deployment, Platform, UsedNonce

LOGIN_SECONDS = 600
LEEWAY_SECONDS = 60
LOGIN_FIELDS = ("iss", "client_id", "lti_deployment_id", "login_hint", "lti_message_hint", "target_link_uri")

_SALT = "crokodil.lti.login"
_OPENS, _CHOOSES = "LtiResourceLinkRequest", "LtiDeepLinkingRequest"


class Login(NamedTuple):
    url: str
    state: str
    note: str


@dataclass(frozen=True)
class Launch:
    deployment: Deployment
    message: dict[str, Any]

    @property
    def person(self) -> claims.Person:
        return claims.person(self.message, "sub", LTI + "roles")

    @property
    def context(self) -> dict[str, Any]:
        return claims.part(self.message, LTI + "context")

    @property
    def course_key(self) -> str:
        return claims.identifier(self.context, "id")

    @property
    def custom(self) -> dict[str, Any]:
        return claims.part(self.message, LTI + "custom")

    @property
    def is_deep_linking(self) -> bool:
        return self.message.get(LTI + "message_type") == _CHOOSES


def platform_for(fields: Mapping[str, Any]) -> Platform:
    """The one that asks for this login."""
    if not (fields.get("iss") and fields.get("login_hint")):
        raise LtiError(_("This address is for an LMS. Open CROKODIL by its link in your course."))
    found = Platform.objects.filter(issuer=claims.identifier(fields, "iss"))
    if fields.get("client_id"):
        found = found.filter(client_id=claims.identifier(fields, "client_id"))
    elif found.count() > 1:
        found = found.filter(deployments__key=claims.identifier(fields, "lti_deployment_id"))
    return _only(list(found))


def _only(platforms: list[Platform]) -> Platform:
    if len(platforms) != 1:
        raise LtiError(_("This LMS is not registered here. Ask this site’s admin to add it."))
    if not platforms[0].is_active:
        raise LtiError(_("This site’s admin has switched off the connection to this LMS."))
    return platforms[0]


def begin(platform: Platform, fields: Mapping[str, Any], *, launch_url: str) -> Login:
    state, nonce = secrets.token_hex(16), secrets.token_hex(16)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": nonce,
        **{hint: fields[hint] for hint in ("login_hint", "lti_message_hint") if hint in fields},
    }
    url = platform.auth_url + ("&" if "?" in platform.auth_url else "?") + urlencode(query)
    return Login(url, state, signing.dumps([state, nonce, platform.pk], salt=_SALT))


def finish(*, token: str, state: str, note: str) -> Launch:
    """Check everything, and use the nonce up."""
    platform, message = _verified(token)
    nonce = claims.identifier(message, "nonce")
    if UsedNonce.objects.filter(value=nonce).exists():
        raise _replayed()
    if _opened(note) != [state, nonce, platform.pk]:
        raise LtiError(
            _(
                "This launch was not begun in this browser, or took too long. "
                "Allow cookies for this site, and open the link in your course again."
            )
        )
    try:
        with transaction.atomic():
            UsedNonce.objects.create(value=nonce)
    except IntegrityError:
        raise _replayed() from None
    return _complete(Launch(_deployment(platform, message), message))


def _replayed() -> LtiError:
    return LtiError(_("This launch was used already. Open the link in your course again."))


def _opened(note: str) -> Any:
    try:
        return signing.loads(note, salt=_SALT, max_age=LOGIN_SECONDS)
    except signing.BadSignature:
        return None


def _verified(token: str) -> tuple[Platform, dict[str, Any]]:
    try:
        platform = _addressee(jwt.decode(token, options={"verify_signature": False}))
        if not (key := keys.platform_key(platform, jwt.get_unverified_header(token).get("kid"))):
            raise jwt.InvalidSignatureError
        return platform, jwt.decode(
            token,
            key,
            [keys.ALGORITHM],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=LEEWAY_SECONDS,
            options={"require": ["exp", "iat", "nonce"], "verify_sub": False},
        )
    except jwt.ExpiredSignatureError:
        raise LtiError(_("This launch has expired. Open the link in your course again.")) from None
    except jwt.ImmatureSignatureError:
        raise LtiError(_("The clocks of the LMS and this site disagree. Tell this site’s admin.")) from None
    except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
        raise LtiError(_("This launch does not bear the LMS’s signature. Tell this site’s admin.")) from None
    except jwt.PyJWTError:
        raise _malformed() from None


def _malformed() -> LtiError:
    return LtiError(_("This is not an LTI 1.3 launch that this site understands. Tell this site’s admin."))


def _addressee(message: dict[str, Any]) -> Platform:
    audience = claims.items(message, "aud") or [message.get("aud")]
    client = message.get("azp", audience[0] if len(audience) == 1 else None)
    known = list(Platform.objects.filter(issuer=claims.identifier(message, "iss")))
    meant = [platform for platform in known if platform.client_id == client and client in audience]
    if known and not meant:
        raise LtiError(
            _("This launch is meant for another tool. Ask this site’s admin to check the client ID.")
        )
    return _only(meant)


def _deployment(platform: Platform, message: dict[str, Any]) -> Deployment:
    key = claims.identifier(message, LTI + "deployment_id")
    if deployment := platform.deployments.filter(key=key).first():
        return deployment
    reason = _("The deployment “%(key)s” is not registered. Ask this site’s admin to add it to %(platform)s.")
    raise LtiError(reason % {"key": key, "platform": platform})


def _complete(launch: Launch) -> Launch:
    message = launch.message
    link = claims.part(message, LTI + "resource_link")
    opens = message.get(LTI + "message_type") == _OPENS and link.get("id")
    if message.get(LTI + "version") != claims.VERSION or not (opens or launch.is_deep_linking):
        raise _malformed()
    if not launch.person.subject:
        raise LtiError(_("The LMS did not say who you are. Sign in to it, and open the link again."))
    if not launch.course_key:
        raise LtiError(_("CROKODIL has to be opened from inside a course."))
    return launch
