"""The little that is kept of a valid statement."""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from crokodil.core.text import one_line
from crokodil.lms import events, guests
from crokodil.lms.guests import Guest
from crokodil.lms.material import Item, Source
from crokodil.lms.xapi import addresses, moodle
from crokodil.lms.xapi.meanings import Json, Meaning, course_of, is_from_moodle, last_word, meaning_of
from crokodil.lms.xapi.validation import VOIDED, check_statement

SYSTEM = "xapi"
_QUERIES = ("query", "searchquery", "searchterm", "searchterms", "keywords")
_MAX_QUERY = 200
_UNREAD: Json = {"actor": {}, "verb": {"id": ""}, "object": {"objectType": "StatementRef"}}
"""Stands in for a statement that is passed over."""


class Statement(NamedTuple):
    id: str
    voids: str
    actor: str
    """A guest's key. Empty for a group without an identifier."""
    guest: Guest
    at: datetime
    course: str
    """Its id without secrets. Empty if none is named."""
    source: Source
    is_from_moodle: bool
    gives_event: bool
    staff: tuple[str, ...]
    """The keys of those whom it shows to be staff."""
    item: Item | None
    query: str

    @property
    def fingerprint(self) -> int:
        return fingerprint_of(self.id)


def fingerprint_of(statement_id: str) -> int:
    return events.fingerprint(SYSTEM, statement_id)


def read_statements(batch: Sequence[Any], now: datetime) -> list[Statement]:
    """Read a batch. One statement that is not valid fails them all, unless it is Moodle's."""
    places = (f"statements.{index}" if len(batch) > 1 else "statement" for index in range(len(batch)))
    valid = list(map(_checked, batch, places))
    ids = list(_ids(valid))
    if len(set(ids)) < len(ids):
        raise ValidationError(_("Two statements have the same id."))
    return [_read(given, pk, now) for given, pk in zip(valid, ids, strict=True)]


def _checked(given: Any, place: str) -> Json:
    """Moodle would send a refused batch again and again, though the fault may be in another course."""
    try:
        check_statement(given, place)
    except ValidationError:
        if moodle.is_named_in(given):
            return _UNREAD
        raise
    return dict(given)


def _ids(batch: Sequence[Json]) -> Iterator[str]:
    """One that has a time but no id gets the same id whenever it is sent, so that a retry adds nothing."""
    seen: Counter[str] = Counter()
    for given in batch:
        if "id" in given or "timestamp" not in given:
            yield given.get("id", str(uuid.uuid4())).lower()
        else:
            seen[text := json.dumps(given, sort_keys=True)] += 1
            yield str(uuid.UUID(_hash(f"{seen[text]} {text}"), version=4))


def _read(given: Json, pk: str, now: datetime) -> Statement:
    actor, meaning, course = _key(given["actor"]), meaning_of(given), course_of(given)
    stand_in = _("xAPI user %s") % actor.removeprefix(guests.XAPI)[:6]
    return Statement(
        id=pk,
        voids=given["object"]["id"].lower() if given["verb"]["id"] == VOIDED else "",
        actor=actor,
        guest=Guest(_shown(given["actor"].get("name", "")), stand_in, is_staff=False),
        at=_time(given.get("timestamp"), now),
        course=addresses.without_secrets(course["id"]) if course else "",
        source=Source(SYSTEM, _identity(course) if course else "", _name(course or {}) or _("xAPI course")),
        is_from_moodle=is_from_moodle(given),
        gives_event=bool(actor) and meaning not in (Meaning.TAUGHT, Meaning.NOTHING),
        staff=_staff(given, actor, meaning),
        item=_item(given["object"]) if meaning is Meaning.OPENED_MATERIAL else None,
        query=_query(given) if meaning is Meaning.SEARCHED else "",
    )


def _staff(given: Json, actor: str, meaning: Meaning) -> tuple[str, ...]:
    """In Moodle, a learner who enrols or joins a group is that statement's instructor."""
    instructor = _key(given.get("context", {}).get("instructor", {}))
    is_own_doing = instructor == actor and is_from_moodle(given)
    return tuple(
        filter(None, [actor if meaning is Meaning.TAUGHT else "", "" if is_own_doing else instructor])
    )


def _hash(text: str) -> str:
    """Keyed, or an e-mail address could be found by trying."""
    return salted_hmac("crokodil.lms.xapi", text, algorithm="sha256").hexdigest()[:32]


def _key(agent: Json) -> str:
    """An address and its SHA-1 sum are one person."""
    if mbox := agent.get("mbox"):
        identifier = hashlib.sha1(mbox.lower().encode(), usedforsecurity=False).hexdigest()
    elif account := agent.get("account"):
        identifier = f"{account['homePage'].rstrip('/')} {account['name']}"
    else:
        identifier = agent.get("mbox_sha1sum", "").lower() or agent.get("openid", "")
    return identifier and guests.XAPI + _hash(identifier)


def _shown(text: str) -> str:
    return "" if addresses.EMAIL.search(text := one_line(text[:1000])) else text


def _time(timestamp: str | None, now: datetime) -> datetime:
    at = datetime.fromisoformat(timestamp) if timestamp else now
    return min(at if at.tzinfo else at.replace(tzinfo=UTC), now).astimezone(UTC)


def _name(activity: Json) -> str:
    names = activity.get("definition", {}).get("name", {})
    return _shown(names[min(names, key=lambda language: not language.startswith("en"))]) if names else ""


def _identity(activity: Json) -> str:
    return hashlib.sha256(addresses.without_secrets(activity["id"]).encode()).hexdigest()[:32]


def _item(target: Json) -> Item:
    key, url = _identity(target), addresses.publishable(target["id"])
    return Item(key, _name(target) or ("" if url else _("xAPI item %s") % key[:6]), url)


def _query(given: Json) -> str:
    """xAPI has no fixed place for it."""
    result = given.get("result", {})
    holders = (result, given.get("context", {}), given["object"].get("definition", {}))
    extensions = (pair for holder in holders for pair in holder.get("extensions", {}).items())
    named = (value for key, value in extensions if last_word(key) in _QUERIES and isinstance(value, str))
    return _shown(result.get("response") or next(named, ""))[:_MAX_QUERY]
