from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crokodil.core.commands import SiteCommand
from crokodil.laboratory.folder_data import read_folder
from crokodil.laboratory.site_data import read_site
from recommender.evaluation import tables
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.protocols import METHODS, PROTOCOLS, USUAL_METHODS, Result, Settings, evaluate


class Command(SiteCommand):
    help = "Compare the methods on a folder of data, which needs no database, or on the site's own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("folder", type=Path, nargs="?")
        add("--site", action="store_true", help="Use all of the site's posts in place of a folder.")
        add("--protocol", action="append", type=str.lower, choices=PROTOCOLS, help="May be repeated.")
        add("--method", action="append", type=str.lower, choices=[*METHODS, "all"], help="May be repeated.")
        add("--by", choices=["user", "tag"], default="user", help="The query of LeavePostOut and LeaveRTOut.")
        add("--sample", type=int, help="How many cases each protocol draws; 0 takes them all.")
        add("--seed", type=int, default=0)
        add("--rate-misses", action="store_true", help="The simulated learner gives each miss 2 stars.")
        add("--out", type=Path, help="Also write an HTML report with plots.")

    def prepare_database(self) -> None:
        """Only for --site, once the options have been checked."""

    def handle(self, *, folder: Path | None, site: bool, out: Path | None, **options: Any) -> None:
        if site == (folder is not None):
            raise CommandError("Give either a folder or --site.")
        settings = _settings(options)
        render = _renderer(out) if out else None
        if site:
            super().prepare_database()
        dataset = read_folder(Path(folder)) if folder else read_site()
        self.progress(f"Read {len(dataset.whole.posts):,} posts")
        results = []
        for result in evaluate(dataset, settings, self.progress):
            results.append(result)
            self.stdout.write(f"{tables.result_as_text(result, settings)}\n\n")
        if leak := tables.leak(results):
            self.stdout.write(f"{tables.as_text(leak)}\n{tables.WHY_THEY_DIFFER}")
        if out and render:
            out.write_text(render(results, dataset.whole, settings), encoding="utf-8")
            self.progress(f"Wrote {out}")


def _settings(options: dict[str, Any]) -> Settings:
    for name in ("sample", "seed"):
        if (options[name] or 0) < 0:
            raise CommandError(f"--{name} cannot be negative.")
    methods = options["method"] or USUAL_METHODS
    return Settings(
        protocols=options["protocol"] or list(PROTOCOLS),
        methods=list(METHODS if "all" in methods else dict.fromkeys(methods)),
        by_tag=options["by"] == "tag",
        sample=options["sample"],
        seed=options["seed"],
        rates_misses=options["rate_misses"],
    )


def _renderer(out: Path) -> Callable[[Sequence[Result], Folksonomy, Settings], str]:
    """Fails before the long work, not after it."""
    if out.is_dir() or not out.parent.is_dir():
        raise CommandError(f"{out} is not a file that can be written.")
    try:
        from recommender.evaluation.report import render
    except ImportError as error:
        raise CommandError('The report needs matplotlib: pip install ".[plots]"') from error
    return render
