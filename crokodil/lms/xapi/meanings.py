"""What a valid statement says that its actor did. Whatever is not listed here is not taken."""

import re
from enum import Enum, auto
from typing import Any

from crokodil.lms.xapi import moodle

Json = dict[str, Any]

_SEARCHES = ("search", "searched")
_OPENINGS = {
    *("access", "accessed", "attempted", "completed", "consume", "consumed", "downloaded", "experience"),
    *("experienced", "initialized", "launched", "listen", "listened", "open", "opened", "play", "played"),
    *("read", "resumed", "start", "started", "view", "viewed", "visited", "watch", "watched"),
}
_MATERIAL = {
    *("article", "assessment", "audio", "book", "chapter", "document", "ebook", "file", "game", "image"),
    *("lesson", "link", "media", "module", "page", "quiz", "resource", "simulation", "slide", "slidedeck"),
    *("tutorial", "unit", "video", "webpage"),
}
_MAKINGS = ("create", "created")
_SOMEBODYS_OWN = re.compile(r"[/?&#](?:attempt|submission|message)s?(?:_?id)?(?:=|/[\w-]*\d)", re.IGNORECASE)


class Meaning(Enum):
    OPENED_MATERIAL = auto()
    OPENED_COURSE = auto()
    SEARCHED = auto()
    TAUGHT = auto()
    """It shows that the actor is staff, and gives no event."""
    NOTHING = auto()


def meaning_of(statement: Json) -> Meaning:
    verb, target = last_word(statement["verb"]["id"]), statement["object"]
    if target.get("objectType", "Activity") != "Activity":
        return Meaning.NOTHING
    if verb in _OPENINGS and type_of(target) == "course" and _is_plain_view(statement):
        return Meaning.OPENED_COURSE
    if is_from_moodle(statement):
        return _in_moodle(verb, target, moodle.event_of(statement.get("context", {})))
    if verb in _SEARCHES:
        return Meaning.SEARCHED
    return Meaning.OPENED_MATERIAL if verb in _OPENINGS and _is_material(target) else Meaning.NOTHING


def is_from_moodle(statement: Json) -> bool:
    places = (statement["object"], *surroundings(statement))
    return moodle.is_named_in(statement) or any(moodle.is_page(place.get("id", "")) for place in places)


def course_of(statement: Json) -> Json | None:
    """Return the course that a statement is about. Moodle also gives a course's id to messages."""
    places = (statement["object"], *surroundings(statement))
    return next((place for place in places if type_of(place) == "course"), None) or next(
        (place for place in places[1:] if moodle.course_at(place["id"])), None
    )


def surroundings(statement: Json) -> list[Json]:
    around = statement.get("context", {}).get("contextActivities", {})
    listed = (around.get(kind, []) for kind in ("parent", "grouping"))
    return [activity for some in listed for activity in (some if isinstance(some, list) else [some])]


def last_word(iri: str) -> str:
    return re.sub("[^a-z]", "", re.split("[/#:]", iri.rstrip("/").lower())[-1])


def type_of(activity: Json) -> str:
    return last_word(activity.get("definition", {}).get("type", ""))


def _is_plain_view(statement: Json) -> bool:
    return moodle.event_of(statement.get("context", {})) in ("", "course_viewed")


def _in_moodle(verb: str, target: Json, event: str) -> Meaning:
    """Other events give a module's address to posts and submissions, so the address alone does not do."""
    kind = moodle.module_at(target["id"])
    if moodle.STAFF_EVENTS.fullmatch(event) or (kind and not event and verb in _MAKINGS):
        return Meaning.TAUGHT
    is_module = event in moodle.OPENINGS if event else type_of(target) == kind or _is_material(target)
    return Meaning.OPENED_MATERIAL if kind and is_module and verb in _OPENINGS else Meaning.NOTHING


def _is_material(target: Json) -> bool:
    definition = target.get("definition", {})
    is_listed = "type" not in definition or type_of(target) in _MATERIAL
    return is_listed and "interactionType" not in definition and not _SOMEBODYS_OWN.search(target["id"])
