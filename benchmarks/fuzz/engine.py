"""Running libFuzzer on one target. It ends the process that it runs in, so that is a fork."""

import multiprocessing
import os
import random
import re
from pathlib import Path
from typing import Any, NamedTuple

import atheris
from django.db import connection

from benchmarks.fuzz import corpus, mutations
from benchmarks.fuzz.targets import TARGETS
from benchmarks.fuzz.trials import Trials
from benchmarks.fuzz.world import scratch_world


class Outcome(NamedTuple):
    runs: int
    stored: int
    edges: int
    findings: list[str]


def fuzz(name: str, seconds: int, folder: Path) -> Outcome:
    (folder / "corpus").mkdir(parents=True)
    for number, seed in enumerate([*corpus.seeds(name), *corpus.real_files(name)]):
        (folder / "corpus" / str(number)).write_bytes(seed)
    connection.close()  # The fork must not share it.
    context = multiprocessing.get_context("fork")
    stored = context.RawValue("q")
    child = context.Process(target=_run, args=(name, seconds, folder, stored))
    child.start()
    child.join()
    findings = [f"{file}: {file.read_text().splitlines()[0]}" for file in sorted(folder.glob("*.txt"))]
    if child.exitcode:
        findings.append(f"{folder / 'log'}: The process crashed, hung or ran out of memory.")
    log = (folder / "log").read_text(errors="replace")
    runs, edges = [(0, 0), *re.findall(r"(?m)^#(\d+)\s.*? cov: (\d+)", log)][-1]
    return Outcome(int(runs), stored.value, int(edges), findings)


def _run(name: str, seconds: int, folder: Path, stored: Any) -> None:
    with (folder / "log").open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    options = [f"-max_total_time={seconds}", f"-max_len={corpus.MAX_BYTES}", "-timeout=30"]
    with scratch_world() as world:
        trials = Trials(TARGETS[name], world, folder)
        trials.warm_up(corpus.seeds(name))

        def run_one(data: bytes) -> None:
            trials.run(data)
            stored.value = trials.stored

        arguments = [name, *options, f"-artifact_prefix={folder}/", str(folder / "corpus")]
        atheris.Setup(arguments, run_one, custom_mutator=_mutate)
        atheris.Fuzz()


def _mutate(data: bytes, max_size: int, seed: int) -> bytes:
    chance = random.Random(seed)
    if chance.random() < 0.4:
        return bytes(atheris.Mutate(data, max_size))
    return mutations.with_odd_value(data, chance)[:max_size]
