"""Which rows of a roster are people whom the teacher's classes know already."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from django.db.models import Q

from crokodil.accounts.models import Group, User
from crokodil.core.text import caseless, searchable
from crokodil.rosters.cards import PLAIN_LEARNER
from crokodil.rosters.models import Listing
from crokodil.rosters.passwords import digest
from crokodil.rosters.reader import Person

Marks = dict[str, str]
_IDENTIFIERS = ("login", "number", "mail")
_ALIKE_FROM = 0.85


def marks_of(person: Person) -> Marks:
    """What is kept of a row. A mark can be compared with another, but not read."""
    return {kind: _mark(kind, text) for kind in ("name", *_IDENTIFIERS) if (text := getattr(person, kind))}


def _mark(kind: str, text: str) -> str:
    return digest(kind, caseless(text).lstrip("0"))[:24]  # A spreadsheet drops an id's leading zeros.


@dataclass
class _Known:
    user: User
    is_of_class: bool
    marks: set[str]
    listed_by: set[str] = field(default_factory=set)
    """The kinds of identifier that earlier rosters gave."""

    def has_name(self, marks: Marks) -> bool:
        return marks["name"] in self.marks

    def has_identifier(self, marks: Marks) -> bool:
        return any(marks.get(kind) in self.marks for kind in _IDENTIFIERS)

    def could_be(self, marks: Marks) -> bool:
        """A name alone is enough only within the class, and only if no identifier says otherwise."""
        return self.is_of_class and not self.listed_by & marks.keys()


_Rule = Callable[[_Known, Person, Marks], bool]
_RULES: list[_Rule] = [  # Surest first, so that a namesake cannot take somebody's place.
    lambda known, person, marks: known.is_of_class and known.has_name(marks) and known.has_identifier(marks),
    lambda known, person, marks: known.has_name(marks) and known.could_be(marks),
    lambda known, person, marks: known.has_name(marks) and known.has_identifier(marks),
    lambda known, person, marks: (
        known.is_of_class and known.has_identifier(marks) and _are_alike(person.name, str(known.user))
    ),
    lambda known, person, marks: known.could_be(marks) and _words(person.name) == _words(str(known.user)),
]


def match(teacher: User, group: Group, people: Sequence[Person]) -> dict[Person, User]:
    """No account is matched twice, so two rows with one name are two people."""
    index: dict[object, list[_Known]] = defaultdict(list)
    for known in _known(teacher, group):
        for key in (*known.marks, _words(str(known.user))):
            index[key].append(known)
    rows = {person: marks_of(person) for person in people}
    found: dict[Person, User] = {}
    taken: set[int] = set()
    for rule in _RULES:
        for person, marks in rows.items():
            near = (known for key in (*marks.values(), _words(person.name)) for known in index[key])
            fitting = (each.user for each in near if each.user.pk not in taken and rule(each, person, marks))
            if person not in found and (user := next(fitting, None)):
                found[person] = user
                taken.add(user.pk)
    return found


def _known(teacher: User, group: Group) -> list[_Known]:
    """The class's members, and the learners' accounts that the teacher's classes made. Nobody else."""
    classes = Group.objects.taught_by(teacher).values("pk")
    members = set(group.members().values_list("user", flat=True))
    users = User.objects.filter(Q(id__among=members) | Q(created_for__in=classes, **PLAIN_LEARNER))
    known = {
        user.pk: _Known(
            user,
            is_of_class=user.pk in members or user.created_for_id == group.pk,
            marks={_mark("name", str(user)), _mark("login", user.username)},
        )
        for user in sorted(users, key=lambda user: (user.pk not in members, user.pk))
    }
    listings = Listing.objects.filter(user__id__among=known, handout__group__in=classes)
    for pk, marks in listings.values_list("user", "marks"):
        known[pk].marks.update(marks.values())
        known[pk].listed_by.update(marks.keys() - {"name"})
    return list(known.values())


def _words(name: str) -> frozenset[str]:
    return frozenset(re.split(r"[\s,.-]+", searchable(name))) - {""}


def _are_alike(first: str, second: str) -> bool:
    """One is short for the other, or has a slip of the pen."""
    if _words(first) <= _words(second) or _words(second) <= _words(first):
        return True
    return SequenceMatcher(None, searchable(first), searchable(second)).ratio() >= _ALIKE_FROM
