"""The form that xAPI 1.0.3 gives a statement. A fault is named by its place, never by its value."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

Check = Callable[[Any, str], None]

VOIDED = "http://adlnet.gov/expapi/verbs/voided"
IDENTIFIERS = ("mbox", "mbox_sha1sum", "openid", "account")
_AMOUNT = r"\d{1,20}(?:[.,]\d+)?"


def _require(holds: object, place: str, problem: str) -> None:
    if not holds:
        raise ValidationError(f"{place}: {problem}")


def _matching(pattern: str, what: str) -> Check:
    form = re.compile(pattern, re.DOTALL)

    def check(value: Any, place: str) -> None:
        _require(isinstance(value, str) and form.fullmatch(value), place, _("must be %s.") % what)

    return check


def _fields(required: Collection[str] = (), /, **checks: Check) -> Check:
    def check(value: Any, place: str) -> None:
        _require(isinstance(value, dict), place, _("must be an object."))
        for name in required:
            _require(name in value, f"{place}.{name}", _("is missing."))
        for name, part in value.items():
            _require(name in checks, f"{place}.{name[:40]}", _("is not a property that xAPI has here."))
            checks[name](part, f"{place}.{name}")

    return check


def _each(check_one: Check) -> Check:
    def check(value: Any, place: str) -> None:
        _require(isinstance(value, list), place, _("must be an array."))
        for index, part in enumerate(value):
            check_one(part, f"{place}.{index}")

    return check


def _mapping(check_key: Check, check_value: Check) -> Check:
    def check(value: Any, place: str) -> None:
        _require(isinstance(value, dict), place, _("must be an object."))
        for key, part in value.items():
            check_key(key, _("A key of %s") % place)
            check_value(part, place)

    return check


def _boolean(value: Any, place: str) -> None:
    _require(isinstance(value, bool), place, _("must be true or false."))


def _number(value: Any, place: str) -> None:
    _require(type(value) in (int, float), place, _("must be a number."))


def _timestamp(value: Any, place: str) -> None:
    with suppress(TypeError, ValueError):
        if datetime.fromisoformat(value).year >= 1970 and "T" in value:
            return
    _require(False, place, _("must be a time like 2024-03-31T14:05:00Z."))


_text = _matching(".*", "a string")
_iri = _matching(r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+", "an IRI")
check_uuid = _matching(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", "a UUID")
_language = _matching(r"[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*", "a language tag")
_languages = _mapping(_language, _text)
_extensions = _mapping(_iri, lambda value, place: None)
_duration = _matching(rf"P(?=.)({_AMOUNT}[YMWD]){{0,4}}(T({_AMOUNT}[HMS]){{1,3}})?", "an ISO 8601 duration")
_PERSON = {
    "name": _text,
    "mbox": _matching(r"mailto:[^@\s]+@\S+", "a mailto: address"),
    "mbox_sha1sum": _matching("[0-9a-fA-F]{40}", "a SHA-1 sum"),
    "openid": _iri,
    "account": _fields(("homePage", "name"), homePage=_iri, name=_text),
}
_agent_fields = _fields(objectType=_matching("Agent", "Agent or Group"), **_PERSON)


def _agent(value: Any, place: str) -> None:
    _agent_fields(value, place)
    _require(len(value.keys() & IDENTIFIERS) == 1, place, _("must have exactly one identifier."))


_group_fields = _fields(objectType=_text, member=_each(_agent), **_PERSON)


def _actor(value: Any, place: str) -> None:
    if _type_of(value) != "Group":
        _agent(value, place)
        return
    _group_fields(value, place)
    count = len(value.keys() & IDENTIFIERS)
    _require(
        count == 1 or (not count and value.get("member")), place, _("must have one identifier, or members.")
    )


def _type_of(value: Any) -> Any:
    return value.get("objectType") if isinstance(value, dict) else None


_components = _each(_fields(("id",), id=_text, description=_languages))
_definition = _fields(
    name=_languages,
    description=_languages,
    type=_iri,
    moreInfo=_iri,
    extensions=_extensions,
    interactionType=_text,
    correctResponsesPattern=_each(_text),
    **dict.fromkeys(("choices", "scale", "source", "target", "steps"), _components),
)
_activity = _fields(
    ("id",), objectType=_matching("Activity", "a known type"), id=_iri, definition=_definition
)
_reference = _fields(
    ("objectType", "id"), objectType=_matching("StatementRef", "StatementRef"), id=check_uuid
)
_score_fields = _fields(scaled=_number, raw=_number, min=_number, max=_number)


def _activities(value: Any, place: str) -> None:
    (_each(_activity) if isinstance(value, list) else _activity)(value, place)


def _score(value: Any, place: str) -> None:
    _score_fields(value, place)
    _require(-1 <= value.get("scaled", 0) <= 1, f"{place}.scaled", _("must be from -1 to 1."))
    given = [value[name] for name in ("min", "raw", "max") if name in value]
    _require(given == sorted(given), f"{place}.raw", _("must be from min to max."))


def _plain_object(value: Any, place: str) -> None:
    kind = _type_of(value)
    if kind in ("Agent", "Group"):
        _actor(value, place)
    elif kind == "StatementRef":
        _reference(value, place)
    else:
        _activity(value, place)


_PARTS = {
    "actor": _actor,
    "verb": _fields(("id",), id=_iri, display=_languages),
    "timestamp": _timestamp,
    "result": _fields(
        score=_score,
        success=_boolean,
        completion=_boolean,
        response=_text,
        duration=_duration,
        extensions=_extensions,
    ),
    "context": _fields(
        registration=check_uuid,
        instructor=_actor,
        team=_actor,
        contextActivities=_fields(**dict.fromkeys(("parent", "grouping", "category", "other"), _activities)),
        revision=_text,
        platform=_text,
        language=_language,
        statement=_reference,
        extensions=_extensions,
    ),
    "attachments": _each(
        _fields(
            ("usageType", "display", "contentType", "length", "sha2"),
            usageType=_iri,
            display=_languages,
            description=_languages,
            contentType=_text,
            length=_number,
            sha2=_text,
            fileUrl=_iri,
        )
    ),
}
_REQUIRED = ("actor", "verb", "object")
_substatement = _fields(_REQUIRED, objectType=_text, object=_plain_object, **_PARTS)


def _object(value: Any, place: str) -> None:
    (_substatement if _type_of(value) == "SubStatement" else _plain_object)(value, place)


_version = _matching(r"1\.0(\.\d+)?", "1.0.x")
_statement = _fields(
    _REQUIRED, id=check_uuid, object=_object, stored=_timestamp, authority=_actor, version=_version, **_PARTS
)


def check_statement(value: Any, place: str) -> None:
    _statement(value, place)
    if value["verb"]["id"] == VOIDED:
        _reference(value["object"], f"{place}.object")
