"""A Moodle log is read, staged, and imported into a class."""

import io

from benchmarks.fuzz.contract import Target, require, require_storable
from benchmarks.fuzz.corpus import as_file
from benchmarks.fuzz.world import World
from crokodil.lms.imports import import_now, readings
from crokodil.lms.moodle.log import Log
from crokodil.lms.moodle.reader import read_log


def read(data: bytes) -> Log:
    log = read_log(as_file(data))
    require_storable([*log.people.values(), *log.modules.items(), log.course_name])
    if log.order() is None:
        readings(log)
    return log


def store(world: World, log: Log) -> None:
    staged = io.BytesIO()
    log.dump(staged)
    staged.seek(0)
    require(Log.load(staged) == log, "A staged log does not read back the same.")
    fields = {
        "day_first": log.order() is not False,
        "time_zone": "Europe/Berlin",
        "site": "https://example.edu",
    }
    import_now(log, teacher=world.teacher, class_name="9b", told=lambda done, total: None, **fields)


TARGET = Target(read, store)
