"""What a row's description tells. Moodle writes it in English, whatever the language of the other columns."""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from crokodil.core.text import searchable

_ID = r"""['"]?(-?[0-9]{1,18})\b['"]?"""
_ACTOR = re.compile(rf"(?:the )?user with (?:the )?id {_ID} ?(?:has )?")
_OTHER_USER = re.compile(rf"user with (?:the )?id {_ID}")
_COURSE = re.compile(rf"course (?:with )?(?:the )?id {_ID}")
_MODULE = re.compile(r"""course module (?:with )?(?:the )?id (['"]?)([0-9]{1,18})\b\1""")
_KIND = re.compile(r"the (?:'([a-z0-9_]{1,30})'|([a-z0-9]{1,30}))(?: activity)? with (?:the )?course module")
_INSTANCE = re.compile(rf"the ([a-z0-9]{{1,30}}) activity with id {_ID}")
_KINDS = re.compile(
    "assignment|book|chat|choice|feedback|folder|forum|glossary|lesson|quiz|scorm|wiki|workshop"
)

# Learners also enrol, join groups and cause their own grades, so these count only if done to somebody else.
_TO_OTHERS = re.compile(
    r"(?:un)?enrolled the user|(?:un)?assigned the role|updated the enrolment|graded the submission"
)
_STAFF = re.compile(
    r"(?:created|updated|deleted|restored) (?:the '\w+' activity|the course with|section number|old course)"
    r"|updated the folder activity|created a backup|started the reset|(?:created|deleted) the group with"
    r"|viewed the (?:grading (?:table|form)|(?:live )?log report|statistics report|grader report|edit page)"
    r"|viewed the (?:course participation|outline activity) report|viewed the report '\w+' for the quiz"
    r"|downloaded all the submissions|manually graded|took attendance|added a session"
    r"|(?:created|updated|deleted) (?:a|the) (?:note|question|override|chapter)\b|viewed the notes"
    r"|(?:started|created) a preview|previewed the"
)
_OUTSIDE_COURSES = re.compile(
    r"logged (?:in|out)\.?$|(?:sent|read|viewed|deleted) a message|(?:sent|read|viewed) a notification"
    r"|(?:viewed|reset) their dashboard|viewed their 'my courses' page"
)
_NO_VISIT = re.compile(
    r"(?:updated|overrode) the completion state|updated the grade|deleted|(?:un)?subscribed"
)


class Deed(NamedTuple):
    actor: int | None
    module: str
    """A course module's id. A few plugins log only an id of their own, which follows their name."""
    kind: str
    """The module's type, as its address has it."""
    course: str
    views_course: bool
    shows_staff: bool
    is_use: bool
    is_outside_courses: bool
    digest: int
    """Tells the user, the event and its module again, in any encoding."""


@lru_cache(maxsize=20_000)
def read_deed(description: str) -> Deed:
    text = " ".join(searchable(description).replace("’", "'").replace("‘", "'").split())
    opening = _ACTOR.match(text)
    actor, rest = (int(opening[1]), text[opening.end() :]) if opening else (None, "")
    other = _OTHER_USER.search(rest)
    shows_staff = bool(_STAFF.match(rest) or (_TO_OTHERS.match(rest) and other and int(other[1]) != actor))
    is_use = not (shows_staff or _NO_VISIT.match(rest))
    course = "".join(_COURSE.findall(rest)[-1:])
    views_course = rest.startswith("viewed the course with")
    signs = (views_course, shows_staff, is_use, bool(_OUTSIDE_COURSES.match(rest)))
    return Deed(actor, _module(rest), _kind(rest), course, *signs, _digest(description))


def _module(text: str) -> str:
    if found := _MODULE.findall(text):
        return str(int(found[-1][1]))
    instance = _INSTANCE.search(text)
    return f"{instance[1]}-{instance[2]}" if instance else ""


def _kind(text: str) -> str:
    quoted, word = found.groups("") if (found := _KIND.search(text)) else ("", "")
    return word.replace("assignment", "assign") if _KINDS.fullmatch(word) else quoted


def _digest(description: str) -> int:
    words = re.findall("[a-z0-9]+", description.lower())
    return int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=7).digest())
