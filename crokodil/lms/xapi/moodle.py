"""What the statements of Moodle's logstore_xapi mean. It sends the events of a whole site to one endpoint.

A statement does not say whether its actor is a teacher, nor whether its object is hidden from learners.
"""

import re
from typing import Any

_INFO = "http://lrs.learninglocker.net/define/extensions/info"
_PAGE = re.compile(r"/(?:mod/\w+/\w+|course/\w+|message/\w+|notes/\w+)\.php\b")
_COURSE = re.compile(r"(https?://[^?#]+)/course/view\.php\?(?:[^#]*&)?id=([0-9]+)(?:[&#].*)?")
_MODULE = re.compile(r"https?://[^?#]+/mod/(\w+)/view\.php\?id=[0-9]+(?:&chapterid=[0-9]+)?")

OPENINGS = ("course_module_viewed", "chapter_viewed")
STAFF_EVENTS = re.compile(
    r"(?:course|course_module|course_section|chapter|question|note)_(?:created|updated|deleted)"
    r"|course_completion_updated|group_(?:created|deleted)|questions_imported|notes_viewed"
    r"|attempt_preview_started|activity_management_viewed|grading_(?:table|form)_viewed"
)


def is_named_in(statement: Any) -> bool:
    """Say whether a statement, valid or not, names Moodle as its sender."""
    match statement:
        case {"context": {"extensions": dict(extensions)}} if _INFO in extensions:
            return True
        case {"context": {"platform": str(platform)}}:
            return platform.lower() == "moodle"
    return False


def event_of(context: dict[str, Any]) -> str:
    """Return the name of Moodle's event without its component. It is empty if none is given."""
    match context.get("extensions", {}).get(_INFO):
        case {"event_name": str(name)}:
            return name.rpartition("\\")[2]
    return ""


def is_page(address: str) -> bool:
    return bool(_PAGE.search(address))


def course_at(address: str) -> str:
    """Return the id that statements give the course at this address. It is empty if that is no course."""
    return f"{found[1]}/course/view.php?id={found[2]}" if (found := _COURSE.fullmatch(address)) else ""


def module_at(address: str) -> str:
    """Return the kind of module whose front page or chapter this is. It is empty for any other page."""
    return found[1] if (found := _MODULE.fullmatch(address)) else ""
