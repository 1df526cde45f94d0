"""Concept vectors trained by the wikipedia2vec package (Yamada et al. 2020).

It runs as a process of its own, since it starts others, which a Celery worker may not, and cannot be stopped.
"""

import bz2
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from recommender.knowledge.building.catalogue import Catalogue
from recommender.knowledge.building.dump import ARTICLE, Page
from recommender.knowledge.building.published import model_vectors
from recommender.knowledge.building.pulse import INTERVAL, Pulse
from recommender.knowledge.pack import PackError

DIMENSIONS = 100
ITERATIONS = 5
SMALL = 1_000
"""Concepts. Below this, negative words are drawn evenly, which spares gigabytes for a table."""

_DUMP, _MODEL, _LOG = "training.xml.bz2", "model.pkl", "training.log"
# Its input closes when the build's process dies, even by kill -9, and then it ends too.
_PROGRAM = """
import os, signal, threading
from wikipedia2vec.cli import cli

def end_with_the_build():
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL) if hasattr(os, "killpg") else os._exit(1)

threading.Thread(target=end_with_the_build, daemon=True).start()
cli()
"""


def copied_for_training(pages: Iterable[Page], folder: Path, language: str) -> Iterator[Page]:
    """Pass the pages on, and write the articles in the one form that the package reads."""
    with bz2.open(folder / _DUMP, "wt", compresslevel=1, encoding="utf-8", errors="replace") as file:
        file.write(f"<mediawiki xml:lang={quoteattr(language)}>\n")
        for page in pages:
            if page.namespace == ARTICLE and page.title:
                redirect = f"<redirect title={quoteattr(page.redirect)}/>" if page.redirect else ""
                file.write(f"<page><title>{escape(page.title)}</title><ns>0</ns>{redirect}")
                file.write(f"<revision><text>{escape(page.text)}</text></revision></page>\n")
            yield page
        file.write("</mediawiki>\n")


def trained_vectors(folder: Path, catalogue: Catalogue, pulse: Pulse) -> np.ndarray:
    is_small = len(catalogue.concepts) < SMALL
    options = {
        "dim-size": DIMENSIONS,
        "iteration": ITERATIONS,
        "min-entity-count": 1,
        "min-word-count": 1 if is_small else 5,
        "word-neg-power": 0 if is_small else 0.75,
        "pool-size": 1 if is_small else max((os.cpu_count() or 1) - 1, 1),
        "tokenizer": "regexp",
    }
    program = [sys.executable, "-c", _PROGRAM, "train"]
    if _run(
        [*program, _DUMP, _MODEL, *(f"--{name}={value}" for name, value in options.items())], folder, pulse
    ):
        last = (folder / _LOG).read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        raise PackError(f"wikipedia2vec failed, perhaps for lack of memory. It last said: {last[-200:]}")
    return model_vectors(folder / _MODEL, catalogue, pulse)


def _run(command: list[str], folder: Path, pulse: Pulse) -> int:
    start = time.monotonic()
    with (folder / _LOG).open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        )
    try:
        while True:
            pulse.say(f"Training wikipedia2vec: {time.monotonic() - start:,.0f} s so far")
            with suppress(subprocess.TimeoutExpired):
                return process.wait(INTERVAL)
    finally:
        if process.poll() is None and sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
