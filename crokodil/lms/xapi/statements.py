"""The little that is kept of a valid statement."""

import hashlib
import json
import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from crokodil.core.text import one_line
from crokodil.lms import guests
from crokodil.lms.guests import Guest
from crokodil.lms.material import Item, Source
from crokodil.lms.xapi import addresses
from crokodil.lms.xapi.validation import VOIDED, check_statement

Json = dict[str, Any]

_SEARCHES = ("search", "searched")
_NO_VISITS = ("loggedin", "loggedout", "login", "logout", "registered", "unregistered", "scored", "graded")
_NO_MATERIAL = ("course", "lms", "site", "userprofile", "profile", "person")
_QUERIES = ("query", "searchquery", "searchterm", "searchterms", "keywords")
_MAX_QUERY = 200


class Statement(NamedTuple):
    id: str
    voids: str
    actor: str
    """A guest's key. Empty for a group without an identifier."""
    guest: Guest
    at: datetime
    source: Source
    item: Item | None
    query: str


def read_statements(batch: Sequence[Any], now: datetime) -> list[Statement]:
    """One that is not valid fails them all."""
    for index, given in enumerate(batch):
        check_statement(given, f"statements.{index}" if len(batch) > 1 else "statement")
    ids = list(_ids(batch))
    if len(set(ids)) < len(ids):
        raise ValidationError(_("Two statements have the same id."))
    return [_read(given, pk, now) for given, pk in zip(batch, ids, strict=True)]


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
    verb, actor, context = given["verb"]["id"], _key(given["actor"]), given.get("context", {})
    stand_in = _("xAPI user %s") % actor.removeprefix(guests.XAPI)[:6]
    guest = Guest(
        _shown(given["actor"].get("name", "")), stand_in, actor == _key(context.get("instructor", {}))
    )
    is_search = _last_word(verb) in _SEARCHES
    return Statement(
        id=pk,
        voids=given["object"]["id"].lower() if verb == VOIDED else "",
        actor=actor,
        guest=guest,
        at=_time(given.get("timestamp"), now),
        source=_source(given["object"], context),
        item=None if is_search or _last_word(verb) in _NO_VISITS else _item(given["object"]),
        query=_query(given) if is_search else "",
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


def _last_word(iri: str) -> str:
    return re.sub("[^a-z]", "", re.split("[/#:]", iri.rstrip("/").lower())[-1])


def _type(activity: Json) -> str:
    return _last_word(activity.get("definition", {}).get("type", ""))


def _name(activity: Json) -> str:
    names = activity.get("definition", {}).get("name", {})
    return _shown(names[min(names, key=lambda language: not language.startswith("en"))]) if names else ""


def _identity(activity: Json) -> str:
    return hashlib.sha256(addresses.without_secrets(activity["id"]).encode()).hexdigest()[:32]


def _item(target: Json) -> Item | None:
    if target.get("objectType", "Activity") != "Activity" or _type(target) in _NO_MATERIAL:
        return None
    key, url = _identity(target), addresses.publishable(target["id"])
    return Item(key, _name(target) or ("" if url else _("xAPI item %s") % key[:6]), url)


def _source(target: Json, context: Json) -> Source:
    around = [context.get("contextActivities", {}).get(kind, []) for kind in ("parent", "grouping")]
    listed = [activity for some in around for activity in (some if isinstance(some, list) else [some])]
    course = next((activity for activity in (target, *listed) if _type(activity) == "course"), None)
    return Source("xapi", _identity(course) if course else "", (course and _name(course)) or _("xAPI course"))


def _query(given: Json) -> str:
    """xAPI has no fixed place for it."""
    result = given.get("result", {})
    holders = (result, given.get("context", {}), given["object"].get("definition", {}))
    extensions = (pair for holder in holders for pair in holder.get("extensions", {}).items())
    named = (value for key, value in extensions if _last_word(key) in _QUERIES and isinstance(value, str))
    return _shown(result.get("response") or next(named, ""))[:_MAX_QUERY]
