"""Fuzzes the readers, one after another, and exits with 1 if anything is found.

python -m benchmarks.fuzz [TARGET ...] [--seconds N] [--replay FILE]

With DATABASE_URL set, it makes a database on that server and drops it afterwards.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import atheris
import django
from django.db import connection


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default, all")
    parser.add_argument("--seconds", type=int, default=20, help="for each target")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="only run this input")
    arguments = parser.parse_args()
    if arguments.seconds < 1 or (arguments.replay and len(arguments.targets) != 1):
        parser.error("--seconds must be positive, and --replay needs one target.")
    return arguments


def _set_up_django(folder: str) -> None:
    os.environ.pop("REDIS_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="crokodil.settings", CROKODIL_DATA_DIR=folder)
    os.environ.update(CROKODIL_OFFLINE="1", CROKODIL_TEXT_MODEL="none")
    django.setup()


@contextmanager
def _database(folder: str) -> Iterator[None]:
    name, own = connection.settings_dict["NAME"], f"crokodil_fuzz_{os.getpid()}"
    connection.settings_dict["TEST"]["NAME"] = f"{folder}/{own}" if connection.vendor == "sqlite" else own
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        yield
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


def _fuzz(names: list[str], seconds: int) -> bool:
    """Return whether anything was found."""
    from benchmarks.fuzz.engine import fuzz

    folder, findings = Path(tempfile.mkdtemp(prefix="crokodil-fuzz-")), []
    print("| Target | Executions | Stored | Edges covered | Findings |\n|---|--:|--:|--:|--:|")
    for name in names:
        runs, stored, edges, found = fuzz(name, seconds, folder / name)
        print(f"| `{name}` | {runs:,} | {stored:,} | {edges:,} | {len(found)} |", flush=True)
        findings += found
    print("", *findings, f"Inputs, tracebacks and logs are in {folder}.", sep="\n")
    return bool(findings)


def main() -> None:
    arguments = _arguments()
    with tempfile.TemporaryDirectory() as scratch:
        with atheris.instrument_imports(include=["crokodil"]):
            _set_up_django(scratch)
            from benchmarks.fuzz.targets import TARGETS
            from benchmarks.fuzz.world import scratch_world

        if unknown := set(arguments.targets) - TARGETS.keys():
            sys.exit(f"There is no target {min(unknown)}. There are: {', '.join(TARGETS)}.")
        with _database(scratch):
            if not arguments.replay:
                sys.exit(_fuzz(arguments.targets or list(TARGETS), arguments.seconds))
            with scratch_world() as world:
                TARGETS[arguments.targets[0]].run(world, arguments.replay.read_bytes())


if __name__ == "__main__":
    main()
