"""What the benchmarks that need no running site share."""

import csv
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import django
import numpy as np

from recommender.content.reading import Reader

if TYPE_CHECKING:
    from crokodil.laboratory.reading import PostReader

Lists = dict[str, list[str]]
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def set_up_django(folder: Path | None = None) -> None:
    """With a scratch data folder, so that no real site is touched."""
    scratch = folder or Path(tempfile.gettempdir(), "crokodil-benchmarks")
    os.environ.pop("DATABASE_URL", None)
    os.environ.pop("REDIS_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="crokodil.settings", CROKODIL_DATA_DIR=str(scratch))
    django.setup()


def ranked(task: str, data: Path, method: str = "default") -> Lists:
    """What `crokodil rank` gives, by query."""
    lists = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        out, command = Path(scratch, "run.csv"), [sys.executable, "-m", "crokodil", "rank", task]
        environment = {**os.environ, "CROKODIL_DATA_DIR": scratch}
        subprocess.run([*command, data, "--out", out, "--method", method], check=True, env=environment)
        for row in csv.DictReader(out.read_text().splitlines()):
            lists[row["query"]].append(row["resource"])
    return lists


def ndcg_at_10(ranking: Sequence[object], hidden: Collection[object]) -> float:
    gained = sum(discount for item, discount in zip(ranking, _DISCOUNTS, strict=False) if item in hidden)
    return float(gained / _DISCOUNTS[: len(hidden)].sum())


def with_error(values: Sequence[float] | np.ndarray) -> str:
    return f"{np.mean(values):.4f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.4f}"


@cache
def post_reader() -> "PostReader":
    """With the default text model, as `rank` has it. Django must be set up."""
    from crokodil.laboratory.reading import PostReader
    from crokodil.laboratory.text_model import text_model

    return PostReader(Reader(text_model(print)))
