"""Our signing key, and the platforms' public ones."""

import hashlib
import time
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.core.cache import cache
from django.utils.translation import gettext as _
from jwt.algorithms import RSAAlgorithm

from crokodil.lti import claims, transport
from crokodil.lti.errors import LtiError
from crokodil.lti.models import Platform, ToolKey

ALGORITHM = "RS256"
KEPT_SECONDS = 3600
PAUSE_SECONDS = 30
"""Between requests for a platform's keys, which anybody can cause by naming a key that does not exist."""


def _our_key() -> ToolKey:
    return (
        ToolKey.objects.filter(pk=1).first()
        or ToolKey.objects.get_or_create(pk=1, defaults={"pem": _new_pem()})[0]
    )


def _new_pem() -> str:
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return rsa.generate_private_key(65537, 2048).private_bytes(*form).decode()


@lru_cache(maxsize=1)
def _loaded(pem: str) -> Any:
    return serialization.load_pem_private_key(pem.encode(), None)


def public_keys() -> dict[str, Any]:
    key = _our_key()
    public = RSAAlgorithm.to_jwk(_loaded(key.pem).public_key(), as_dict=True)
    public.pop("key_ops", None)  # RFC 7517 advises against it beside "use".
    return {"keys": [{**public, "kid": key.kid, "alg": ALGORITHM, "use": "sig"}]}


def sign(message: dict[str, Any], *, seconds: int) -> str:
    key, now = _our_key(), int(time.time())
    timed = {**message, "iat": now - 5, "exp": now + seconds}
    return jwt.encode(timed, _loaded(key.pem), ALGORITHM, headers={"kid": key.kid})


def platform_key(platform: Platform, kid: str | None) -> Any:
    """None if the platform has no such key."""
    name = "lti-keys:" + hashlib.sha256(f"{platform.is_local} {platform.keys_url}".encode()).hexdigest()
    return _find(cache.get(name, []), kid) or _find(_refreshed(platform, name), kid)


def _refreshed(platform: Platform, name: str) -> list[Any]:
    """When a whole class launches at once, one request asks and the others wait for its outcome."""
    if cache.add(f"{name}:asked", True, PAUSE_SECONDS):
        cache.delete(f"{name}:problem")
        cache.set(f"{name}:problem", _fetch(platform, name), PAUSE_SECONDS)
    deadline = time.monotonic() + transport.SECONDS
    while (problem := cache.get(f"{name}:problem")) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    if problem:
        raise LtiError(_("The LMS’s keys could not be fetched. %s Try again in a minute.") % problem)
    return list(cache.get(name, []))


def _fetch(platform: Platform, name: str) -> str:
    try:
        answer = transport.ask("GET", platform.keys_url, is_local=platform.is_local)
    except LtiError as error:
        return str(error)
    if not (keys := claims.items(answer.body, "keys")):
        return str(transport.unreadable())
    cache.set(name, keys, KEPT_SECONDS)
    return ""


def _find(keys: list[Any], kid: str | None) -> Any:
    for key in keys:
        if isinstance(key, dict) and (key.get("kid") == kid or (kid is None and len(keys) == 1)):
            try:
                return RSAAlgorithm.from_jwk({part: key.get(part) for part in ("kty", "n", "e")})
            except (jwt.PyJWTError, ValueError, TypeError):
                continue
    return None
