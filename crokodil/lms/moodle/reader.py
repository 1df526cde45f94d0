"""From a file to a `Log`: who did something when, and with which course module."""

import html
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.core.spreadsheets import unguard
from crokodil.core.text import caseless, one_line
from crokodil.core.wording import grouped
from crokodil.lms.moodle.descriptions import Deed, read_deed
from crokodil.lms.moodle.log import BAD_DATE, NO_COURSE, NO_USER, SYSTEM_USER, Entry, Log, Module, Person
from crokodil.lms.moodle.tables import Row, read_rows
from crokodil.lms.moodle.times import read_stamp
from crokodil.lms.names import names_any

Key = TypeVar("Key", bound=Hashable)

MAX_ROWS = 1_000_000
_COURSES = ("course", "kurs")
_NO_MODULES = (*_COURSES, "user", "nutzer/in", "category", "kursbereich", "block")


def read_log(content: bytes) -> Log:
    reader = _Reader()
    try:
        for count, row in enumerate(read_rows(content), 1):
            if count > MAX_ROWS:
                raise ValidationError(
                    _("The log has more than %s rows. Export it in parts.") % grouped(MAX_ROWS)
                )
            reader.add(row)
    finally:
        read_deed.cache_clear()  # A worker lives on, and should not hold descriptions.
    return reader.finish()


class _Reader:
    def __init__(self) -> None:
        self._log = Log()
        self._staff: set[int] = set()
        self._names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._contexts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._kinds: dict[str, str] = {}
        self._courses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._entered: set[str] = set()
        self._named_only: dict[int, str] = {}

    def add(self, row: Row) -> None:
        self._log.rows += 1
        deed, stamp, name = read_deed(row.description), read_stamp(row.time), _tidy(row.name)
        if deed.actor is None and not name:
            self._log.leave_out(row.number, NO_USER)
        elif deed.actor is not None and deed.actor <= 0:
            self._log.leave_out(row.number, SYSTEM_USER)
        elif deed.is_outside_courses:
            self._log.leave_out(row.number, NO_COURSE)
        elif not (stamp.day_first or stamp.month_first):
            self._log.leave_out(row.number, BAD_DATE)
        else:
            visited = deed.module if deed.is_use else ""
            self._log.entries.append(Entry(row.number, stamp, deed.actor or 0, visited, deed.digest))
            self._note_person(row, deed, name)
            self._note_place(deed, _tidy(row.context))

    def _note_person(self, row: Row, deed: Deed, name: str) -> None:
        if deed.actor is None:
            self._named_only[row.number] = name
            return
        self._names[deed.actor][name] += 1
        if deed.shows_staff:
            self._staff.add(deed.actor)

    def _note_place(self, deed: Deed, context: str) -> None:
        level, _colon, title = context.partition(":")
        if deed.views_course:
            self._entered.add(deed.course)
        if deed.module:
            self._contexts[deed.module]["" if caseless(level) in _NO_MODULES or not title else context] += 1
            self._kinds[deed.module] = self._kinds.get(deed.module) or deed.kind
        elif deed.course:
            self._courses[deed.course][title.strip() if _is_course(level, deed) else ""] += 1

    def finish(self) -> Log:
        log, names, contexts = self._log, _commonest(self._names), _commonest(self._contexts)
        if len(self._entered) > 1:  # A module's row does not say which course it is in.
            raise ValidationError(
                _("This log is of several courses. Open the class’s course in Moodle, and export its log.")
            )
        self._resolve(names, contexts)
        if not log.entries:
            raise _nothing_kept(log)
        log.people = {user: Person(name, user in self._staff) for user, name in names.items()}
        learners = [caseless(name) for user, name in names.items() if user not in self._staff]
        for key in dict.fromkeys(entry.module for entry in log.entries if entry.module):
            log.modules[key] = Module(self._kinds[key], _title(contexts[key], learners))
        if len(self._courses) == 1:
            [(log.course, log.course_name)] = _commonest(self._courses).items()
        return log

    def _resolve(self, names: Mapping[int, str], contexts: Mapping[str, str]) -> None:
        """Some plugins log no id of the user or the module. A name that only one has then stands for it."""
        users = _by_unique_value(names)
        modules = _by_unique_value({key: context for key, context in contexts.items() if key.isdigit()})
        aliases = {key: modules[context] for key, context in contexts.items() if context in modules}
        entries, self._log.entries = self._log.entries, []
        for entry in entries:
            if not (user := entry.user or users.get(self._named_only[entry.row])):
                self._log.leave_out(entry.row, NO_USER)
            elif (user, module := aliases.get(entry.module, entry.module)) == (entry.user, entry.module):
                self._log.entries.append(entry)
            else:
                self._log.entries.append(entry._replace(user=user, module=module))


@lru_cache(maxsize=5000)
def _tidy(cell: str) -> str:
    text = one_line(html.unescape(unguard(cell[:1000])))
    return "" if text == "-" else text


def _is_course(level: str, deed: Deed) -> bool:
    """In any language, the context in which a course is viewed is that course."""
    return caseless(level) in _COURSES or deed.views_course


def _commonest(counts: Mapping[Key, Counter[str]]) -> dict[Key, str]:
    """For each key, its commonest text that is not empty, if there is one."""
    return {
        key: max(sorted(filter(None, texts)), key=texts.__getitem__, default="")
        for key, texts in counts.items()
    }


def _by_unique_value(texts: Mapping[Key, str]) -> dict[str, Key]:
    counts = Counter(texts.values())
    return {text: key for key, text in texts.items() if text and counts[text] == 1}


def _title(context: str, learners: list[str]) -> str:
    """The class will see it, so one that names a learner is not used."""
    title = context.partition(":")[2].strip()
    return "" if names_any(title, learners) else title


def _nothing_kept(log: Log) -> ValidationError:
    if not log.rows:
        return ValidationError(_("The log has no rows below its header."))
    if rows := log.first_left_out.get(BAD_DATE):
        message = _("The log’s times cannot be read, as in row %d. Write them like 2024-03-31 14:05.")
        return ValidationError(message % rows[0])
    return ValidationError(
        _("This is not a Moodle log of people’s work: no description begins like “The user with id '7'”.")
    )
