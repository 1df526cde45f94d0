"""A roster is read as a file or else as pasted text, and its people are enrolled."""

from django.core.exceptions import ValidationError
from django.test import override_settings

from benchmarks.fuzz.contract import Target, require_storable
from benchmarks.fuzz.corpus import as_file
from benchmarks.fuzz.world import World
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.reader import Roster, parse_file, read_text


def read(data: bytes) -> Roster:
    try:
        roster = parse_file(as_file(data))
    except ValidationError:
        roster = read_text(data.decode(errors="replace").replace("\0", ""))  # The form refuses NUL.
    require_storable(roster)
    return roster


@override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"])
def store(world: World, roster: Roster) -> None:
    enrol(teacher=world.teacher, group=world.group, roster=roster).summary()


TARGET = Target(read, store)
