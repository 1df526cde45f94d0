"""Bringing a roster's people into a class."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.accounts.memberships import is_banned, join_group, require_teacher
from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import caseless
from crokodil.library.groups import add_part
from crokodil.lms.classes import class_named
from crokodil.rosters.cards import Cards, cards_of, open_handout, record_issues
from crokodil.rosters.columns import remark
from crokodil.rosters.matching import marks_of, match
from crokodil.rosters.models import Handout, Listing
from crokodil.rosters.names import Usernames
from crokodil.rosters.passwords import Passwords
from crokodil.rosters.reader import Person, Roster
from crokodil.teaching.splitting import MAX_GROUPS, place

Outcome = Listing.Outcome


class Enrolment(NamedTuple):
    handout: Handout
    cards: Cards
    remarks: list[str]

    def summary(self) -> str:
        counts = Counter(self.handout.listings.values_list("outcome", flat=True))
        made, joined, present = (counts[outcome] for outcome in Outcome.values)
        placed = self.handout.listings.exclude(moved_to=None).count()
        sentences = [
            (made, ngettext("%d account was made.", "%d accounts were made.", made)),
            (
                joined,
                ngettext(
                    "%d joined with the account they have.", "%d joined with the accounts they have.", joined
                ),
            ),
            (present, ngettext("%d was in the class already.", "%d were in the class already.", present)),
            (placed, ngettext("%d was put into a group.", "%d were put into groups.", placed)),
        ]
        return " ".join(text % count for count, text in sentences if count) or _("Nobody was added.")


def enrol(*, teacher: User, group: Group, roster: Roster, submission: str = "") -> Enrolment:
    """All or nothing. The same submission again changes nothing, and gives the same cards."""
    require_teacher(teacher, group)
    passwords = Passwords(submission, teacher.pk, group.pk, roster.people)
    passwords.prepare(len(roster.people) - len(match(teacher, group, roster.people)))
    return _enrol(teacher, group, roster, passwords)


def enrol_by_name(*, teacher: User, class_name: str, roster: Roster) -> Enrolment:
    """Into the teacher's class of that name, which is made if need be."""
    passwords = Passwords("")
    passwords.prepare(len(roster.people))
    with transaction.atomic():
        return _enrol(teacher, class_named(class_name, teacher), roster, passwords)


@transaction.atomic
def _enrol(teacher: User, group: Group, roster: Roster, passwords: Passwords) -> Enrolment:
    handout, is_new = open_handout(teacher, group, passwords)
    known = match(teacher, group, roster.people)
    roles = dict(group.members().values_list("user", "role"))
    barred = {
        person: why
        for person, user in known.items()
        if (why := _bar(user, teacher, group, roles.get(user.pk)))
    }
    people = [person for person in roster.people if person not in barred]
    if is_new:
        made = _create(group, [person for person in people if person not in known], passwords)
        record_issues(handout, list(made.values()))
        known |= made
        listings = {
            person: _admit(handout, person, known[person], person in made, roles) for person in people
        }
        _seat(teacher, handout, listings)
        Listing.objects.bulk_create(listings.values())
    remarks = [remark(person.row, why % person.name) for person, why in barred.items()]
    remarks += _surprises(handout, {person: known[person] for person in people if person in known})
    return Enrolment(handout, cards_of(handout, passwords), [*roster.remarks, *remarks])


def _bar(user: User, teacher: User, group: Group, role: str | None) -> str:
    if role == Membership.Role.TEACHER:
        return _("%s teaches this class, and was left out.")
    if not role and is_banned(user, group):
        return _("%s was removed from this class, and was left out. Let them back in on the class’s page.")
    if role or not user.last_login:
        return ""
    if user.created_for_id == group.pk or not Group.objects.taught_by(teacher).of(user).exists():
        # Or else a teacher could fetch back whoever has left, and then reset their password.
        return _("%s has left this class or was removed, and can come back with its code.")
    return ""


def _create(group: Group, people: Sequence[Person], passwords: Passwords) -> dict[Person, User]:
    usernames = Usernames()
    given = {person: usernames.claim(person.login) for person in people}  # Before a made one can take it.
    users = {
        person: User(
            username=given[person] or usernames.make(person.name),
            name=person.name,
            password=passwords.hashed(number),
            has_own_password=False,
            created_for=group,
        )
        for number, person in enumerate(people)
    }
    try:
        User.objects.bulk_create(users.values())
    except IntegrityError:
        raise ValidationError(_("Somebody has just taken one of the usernames. Try again.")) from None
    return users


def _admit(handout: Handout, person: Person, user: User, is_new: bool, members: Container[int]) -> Listing:
    outcome = Outcome.PRESENT
    if user.pk not in members:
        join_group(user=user, group=handout.group)
        outcome = Outcome.CREATED if is_new else Outcome.JOINED
    return Listing(handout=handout, user=user, outcome=outcome, marks=marks_of(person))


def _seat(teacher: User, handout: Handout, listings: Mapping[Person, Listing]) -> None:
    """A row without a group leaves its learner where they are."""
    group = handout.group
    parts = {caseless(part.name): part for part in group.parts.filter(deleted_at=None)}
    seats = dict(Membership.objects.filter(group__in=parts.values()).values_list("user", "group"))
    places: dict[int, Group | None] = {}
    for person, listing in listings.items():
        if not (key := caseless(person.group)):
            continue
        if key not in parts:
            if len(parts) >= MAX_GROUPS:
                raise ValidationError(_("A class can have from 1 to %d groups.") % MAX_GROUPS)
            parts[key] = add_part(user=teacher, whole=group, name=person.group)
            handout.new_groups.add(parts[key])
        if seats.get(listing.user_id) != parts[key].pk:
            listing.moved_from_id, listing.moved_to = seats.get(listing.user_id), parts[key]
            places[listing.user_id] = parts[key]
    place(teacher=teacher, group=group, places=places)


def _surprises(handout: Handout, users: Mapping[Person, User]) -> Iterator[str]:
    made = set(handout.listings.filter(outcome=Outcome.CREATED).values_list("user", flat=True))
    namesakes = Counter(caseless(str(user)) for user in handout.group.learners())
    for person, user in users.items():
        values = {"name": person.name, "account": user.distinct_name, "username": user.username}
        if user.pk not in made:
            if caseless(person.name) != caseless(str(user)):
                yield remark(person.row, _("%(name)s was taken to be %(account)s.") % values)
        elif person.login not in ("", user.username):
            message = _("The file’s username is not available, so %(name)s is %(username)s.")
            yield remark(person.row, message % values)
        elif namesakes[caseless(person.name)] > 1:
            message = _("The class has more than one %(name)s. This one is %(username)s.")
            yield remark(person.row, message % values)
