"""LTI Dynamic Registration 1.0: an LMS that was given a one-time link registers itself."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.lti import claims, copies, members, transport
from crokodil.lti.addresses import Addresses
from crokodil.lti.errors import LtiError
from crokodil.lti.models import Platform, RegistrationLink

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_PLACES = {
    "LtiResourceLinkRequest": ("course_navigation",),
    "LtiDeepLinkingRequest": ("ContentArea", "link_selection"),
}
_NAME = "CROKODIL"


def usable_link(token: str) -> RegistrationLink:
    if link := RegistrationLink.objects.usable().filter(token=token).first():
        return link
    raise _used()


def _used() -> LtiError:
    return LtiError(_("This registration link is used or old. This site’s admin can make a new one."))


def register(link: RegistrationLink, *, url: str, token: str, ours: Addresses) -> Platform:
    """`url` and `token` are the LMS's. A failure leaves the link usable."""
    row = RegistrationLink.objects.filter(pk=link.pk)
    if not row.usable().update(is_used=True):
        raise _used()
    try:
        return _register(link, url, token, ours)
    except LtiError:
        row.update(is_used=False)
        raise


def _register(link: RegistrationLink, url: str, token: str, ours: Addresses) -> Platform:
    headers = {"Accept": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
    theirs = transport.ask("GET", url, is_local=link.is_local, headers=headers).body
    platform = _described(link, url, theirs)
    endpoint, offer = claims.text(theirs, "registration_endpoint"), _offer(theirs, ours)
    answer = transport.ask("POST", endpoint, is_local=link.is_local, headers=headers, json=offer).body
    platform.client_id = claims.identifier(answer, "client_id")
    if not platform.client_id:
        raise transport.unreadable()
    with transaction.atomic():
        if Platform.objects.filter(issuer=platform.issuer, client_id=platform.client_id).exists():
            raise LtiError(_("This LMS is registered here already, with the same client ID."))
        platform.save()
        key = claims.identifier(claims.part(answer, _TOOL), "deployment_id")
        if key := key or claims.identifier(answer, "deployment_id"):
            platform.deployments.create(key=key)
    return platform


def _described(link: RegistrationLink, url: str, theirs: dict[str, Any]) -> Platform:
    """Whoever could claim another's issuer could sign in as its people."""
    issuer, path = claims.identifier(theirs, "issuer"), unquote(urlsplit(url).path)
    if not (urlsplit(url).netloc in issuer and url.startswith(issuer.rstrip("/") + "/")) or ".." in path:
        raise LtiError(_("The LMS names an issuer other than its own address. Register it by hand instead."))
    platform = Platform(
        name=link.name,
        is_local=link.is_local,
        issuer=issuer,
        auth_url=claims.text(theirs, "authorization_endpoint"),
        token_url=claims.text(theirs, "token_endpoint"),
        keys_url=claims.text(theirs, "jwks_uri"),
        token_audience=claims.text(theirs, "authorization_server"),
    )
    try:
        platform.full_clean(exclude=["client_id"])
    except ValidationError:
        raise LtiError(
            _("The LMS did not name all its addresses, or some do not begin with https://.")
        ) from None
    return platform


def _offer(theirs: dict[str, Any], ours: Addresses) -> dict[str, Any]:
    scopes = claims.items(theirs, "scopes_supported")
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": _NAME,
        "initiate_login_uri": ours.login,
        "redirect_uris": [ours.launch],
        "jwks_uri": ours.keys,
        "scope": members.SCOPE if members.SCOPE in scopes or not scopes else "",
        _TOOL: {
            "domain": urlsplit(ours.site).netloc,
            "target_link_uri": ours.launch,
            "custom_parameters": copies.HISTORY,
            "claims": ["iss", "sub", "name", "given_name", "family_name"],
            "messages": [_message(kind, theirs, ours) for kind in _PLACES],
            "https://canvas.instructure.com/lti/privacy_level": "name_only",
        },
    }


def _message(kind: str, theirs: dict[str, Any], ours: Addresses) -> dict[str, Any]:
    supported = claims.items(claims.part(theirs, _PLATFORM), "messages_supported")
    offered = [
        place
        for each in supported
        if claims.text(each, "type") == kind
        for place in claims.items(each, "placements")
    ]
    places = [place for place in offered if str(place).rpartition("/")[2] in _PLACES[kind]]
    return {"type": kind, "label": _NAME, "target_link_uri": ours.launch} | (
        {"placements": places} if places else {}
    )
