"""Storing a log that has been read. Doing it again, or twice at once, adds nothing twice."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import groupby
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import teaches
from crokodil.accounts.models import User
from crokodil.core import bulk
from crokodil.core.turns import in_turns
from crokodil.core.wording import grouped
from crokodil.library.links import clean_url, is_file
from crokodil.lms import events, guests, removal
from crokodil.lms.classes import lock
from crokodil.lms.events import Happening
from crokodil.lms.guests import Guest
from crokodil.lms.material import MAX_MATERIAL, Item, Shelf, Source, follow_readdressed, material_of
from crokodil.lms.models import LogImport, Material, Overlap
from crokodil.lms.moodle.log import Entry, Log, Module
from crokodil.lms.summaries import Summary, span_in_words
from crokodil.usage import relations
from crokodil.usage.models import Event

_STORED_AT_ONCE = 2000
_MOODLE_PAGE = re.compile(r"/(?:(?:course|mod|report|login)/.*\.php|my/?|my/\w+\.php|login/?|index\.php)$")


def clean_site(address: str) -> str:
    """A Moodle site's address, also from that of one of its usual pages."""
    if not address.strip():
        return ""
    if is_file(url := clean_url(address)):
        raise ValidationError(_("That is not the address of a Moodle site."))
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}{_MOODLE_PAGE.sub('', parts.path).rstrip('/')}"


class Importer:
    def __init__(self, job: LogImport, log: Log) -> None:
        if not (job.teacher and teaches(job.teacher, job.group)):
            raise ValidationError(_("Whoever began this import no longer teaches the class."))
        self._job, self._log, self._teacher = job, log, job.teacher

    def run(self, told: Callable[[int, int], object] = lambda done, total: None) -> None:
        job, dated = self._job, self._log.oldest_first(bool(self._job.day_first))
        users = self._admit()
        shelf, material = self._stock(users)
        activity = shelf.activity()
        happenings = list(self._happenings(dated, users, material, activity))
        done = 0
        for some in in_turns(happenings, _STORED_AT_ONCE):
            done += len(some)
            with transaction.atomic():
                job.note_progress(done=done, total=len(dated))
                lock(job.group)
                if events.store(job.group, some, job.created_at) < len(some):
                    self._note_overlaps(some)
            told(done, len(dated))
        removal.withdraw_staff_only(job.group, [user for user in users.values() if user.is_teacher])
        bulk.analyse(Event)
        relations.refresh_class(job.group)  # The summary leads to them.
        summary = self._summary(len(dated), users, len(material))
        job.note_progress(stage=LogImport.Stage.IMPORTED, due_at=None, summary=asdict(summary))

    def _note_overlaps(self, happenings: Sequence[Happening]) -> None:
        job, marks = self._job, [happening.fingerprint for happening in happenings]
        stored = job.group.events.filter(fingerprint__isnull=False, fingerprint__among=marks)
        others = stored.exclude(imported_at=job.created_at).values_list("fingerprint", flat=True)
        bulk.insert_missing(Overlap, ("job", "fingerprint"), [(job.pk, mark) for mark in others])

    def _admit(self) -> dict[int, User]:
        people = {
            f"{guests.MOODLE}{number}": Guest(person.name, _("Moodle user %d") % number, person.is_staff)
            for number, person in sorted(self._log.people.items())
        }
        users = guests.admit(self._job.group, people)
        self._note_used(guests=[user.pk for user in users.values()])
        return {number: users[f"{guests.MOODLE}{number}"] for number in self._log.people}

    def _stock(self, users: Mapping[int, User]) -> tuple[Shelf, dict[str, Material]]:
        """What only staff opened may be hidden from learners in Moodle, so it is not published."""
        log, group = self._log, self._job.group
        name = log.course_name or _("Moodle course %s") % log.course
        shelf = Shelf(group, self._teacher, Source("moodle", log.course, name.strip()), log.modules)
        self._note_used(course=[shelf.course.pk])
        opened = {entry.module for entry in log.entries if entry.module and not users[entry.user].is_teacher}
        if len(opened) - len(shelf.known(opened)) > shelf.room():
            raise ValidationError(_("A class can have at most %s items from logs.") % grouped(MAX_MATERIAL))
        items = [self._item(key, module) for key, module in log.modules.items() if key in opened]
        shelf.stock(items, fetched=False)  # The fetcher would get only Moodle's sign-in page.
        follow_readdressed(material_of(group))
        material = shelf.known(log.modules)
        self._note_used(material=[each.pk for each in material.values()])
        return shelf, material

    def _note_used(self, **ids: list[int]) -> None:
        self._job.used |= ids
        self._job.note_progress(used=self._job.used)

    def _item(self, key: str, module: Module) -> Item:
        site = self._job.site
        url = f"{site}/mod/{module.kind}/view.php?id={key}" if site and module.kind and key.isdigit() else ""
        return Item(key, module.title or _("Moodle item %s") % key, url)

    def _happenings(
        self,
        dated: Sequence[tuple[datetime, Entry]],
        users: Mapping[int, User],
        material: Mapping[str, Material],
        activity: int | None,
    ) -> Iterator[Happening]:
        """A fingerprint has the minute as the log spells it, so neither the zone nor seconds change it."""
        zone = ZoneInfo(self._job.time_zone)
        for minute, within in groupby(dated, lambda pair: pair[0].isoformat()[:16]):
            seen: Counter[tuple[int, int]] = Counter()
            for moment, entry in within:
                seen[deed := (entry.user, entry.digest)] += 1
                at = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
                resource = material[entry.module].resource_id if entry.module in material else None
                action = Event.Action.OPEN if resource else Event.Action.OTHER
                mark = events.fingerprint("moodle", minute, *deed, seen[deed])
                yield Happening(users[entry.user].pk, action.value, at, resource, activity, "", mark)

    def _summary(self, kept: int, users: Mapping[int, User], material: int) -> Summary:
        log, staff = self._log, sum(user.is_teacher for user in users.values())
        return Summary(
            rows=log.rows,
            kept=kept,
            added=self._job.events().count(),
            learners=len(users) - staff,
            staff=staff,
            material=material,
            course=log.course_name,
            left_out=log.left_out,
            first_left_out=log.first_left_out,
            span=span_in_words(log.span(bool(self._job.day_first))),
        )
