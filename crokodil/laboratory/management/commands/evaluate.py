from argparse import ArgumentParser
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from crokodil.core.commands import SiteCommand, check_output
from crokodil.laboratory.folder_data import read_folder
from crokodil.laboratory.packs import chosen_pack
from crokodil.laboratory.reading import PostReader
from crokodil.laboratory.samples import catalogue_at
from crokodil.laboratory.site_data import read_site
from crokodil.laboratory.text_evaluation import plan
from crokodil.laboratory.text_model import text_model
from crokodil.laboratory.usage_logs import is_usage_folder, read_study
from recommender.content.reading import Reader
from recommender.evaluation import tables
from recommender.evaluation.protocols import METHODS, PROTOCOLS, USUAL_METHODS, Settings, evaluate
from recommender.evaluation.texts.measures import measure
from recommender.evaluation.texts.tables import findings_as_text
from recommender.evaluation.usage import experiments
from recommender.evaluation.usage import tables as usage_tables

_FOR_METHODS = {"protocol": None, "method": None, "by": "user", "rate_misses": False}
"""The options that mean nothing for a catalogue file, with their defaults."""
_NOT_FOR_EVENTS = {**_FOR_METHODS, "sample": None, "pack": None}


class Command(SiteCommand):
    help = (
        "Compare the methods on a folder of data or on the site's own, text vectors on a catalogue file, "
        "or relations from usage on a folder with events. Only --site needs a database."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("folder", type=Path, nargs="?", help="A folder of data, or a catalogue file with subjects.")
        add("--site", action="store_true", help="Use all of the site's posts in place of a folder.")
        add("--protocol", action="append", type=str.lower, choices=PROTOCOLS, help="May be repeated.")
        add("--method", action="append", type=str.lower, choices=[*METHODS, "all"], help="May be repeated.")
        add("--by", choices=["user", "tag"], default="user", help="The query of LeavePostOut and LeaveRTOut.")
        add("--sample", type=int, help="How many cases or texts are drawn; 0 takes them all.")
        add("--seed", type=int, default=0)
        add("--rate-misses", action="store_true", help="The simulated learner gives each miss 2 stars.")
        add(
            "--pack",
            type=Path,
            help="The folder of a knowledge pack. For a catalogue, the site's if not given.",
        )
        add("--out", type=Path, help="Also write an HTML report with plots.")

    def prepare_database(self) -> None:
        """Only for --site, once the options have been checked."""

    def handle(self, *, folder: Path | None, site: bool, out: Path | None, **options: Any) -> None:
        if site == (folder is not None):
            raise CommandError("Give either a folder or --site.")
        settings = _settings(options)
        if out:
            _check_report(out)
        if folder and is_usage_folder(Path(folder)):
            self._compare_relations(Path(folder), out, options)
        elif folder and (catalogue := catalogue_at(Path(folder))):
            self._compare_vectors(catalogue, out, options)
        else:
            self._compare_methods(folder, out, settings, options["pack"])

    def _compare_methods(
        self, folder: Path | None, out: Path | None, settings: Settings, pack: Path | None
    ) -> None:
        if folder:
            reader = Reader(text_model(self.progress), chosen_pack(Path(pack)) if pack else None)
            dataset = read_folder(Path(folder), PostReader(reader, self.progress))
        elif pack:
            raise CommandError("--pack does not apply to --site, which has its own.")
        else:
            super().prepare_database()
            dataset = read_site()
        self.progress(f"Read {len(dataset.whole.posts):,} posts")
        results = []
        for result in evaluate(dataset, settings, self.progress):
            results.append(result)
            self.stdout.write(f"{tables.result_as_text(result, settings)}\n\n")
        if leak := tables.leak(results):
            self.stdout.write(f"{tables.as_text(leak)}\n{tables.WHY_THEY_DIFFER}")
        if out:
            from recommender.evaluation.report import render

            self._write(out, render(results, dataset.whole, settings))

    def _compare_vectors(self, catalogue: Path, out: Path | None, options: dict[str, Any]) -> None:
        _refuse(options, _FOR_METHODS, "a catalogue file")
        seed, results = options["seed"], []
        studies, representer, notes = plan(
            catalogue, options["pack"], options["sample"] or 0, seed, self.progress
        )
        self.stdout.write("\n".join(notes))
        for study in studies:
            results.append(measure(study, representer, seed, self.progress))
            self.stdout.write(f"\n{findings_as_text(results[-1])}")
        if out:
            from recommender.evaluation.texts.report import render

            self._write(out, render(results, notes, seed, self.progress))

    def _compare_relations(self, folder: Path, out: Path | None, options: dict[str, Any]) -> None:
        _refuse(options, _NOT_FOR_EVENTS, "a folder of events")
        findings = experiments.run(read_study(folder, self.progress), options["seed"], self.progress)
        self.stdout.write(usage_tables.findings_as_text(findings))
        if out:
            from recommender.evaluation.usage.report import render

            self._write(out, render(findings, options["seed"]))

    def _write(self, out: Path, report: str) -> None:
        out.write_text(report, encoding="utf-8")
        self.progress(f"Wrote {out}")


def _refuse(options: dict[str, Any], defaults: Mapping[str, object], data: str) -> None:
    for name, default in defaults.items():
        if options[name] != default:
            raise CommandError(f"--{name.replace('_', '-')} does not apply to {data}.")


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


def _check_report(out: Path) -> None:
    check_output(out)
    try:
        import_module("recommender.evaluation.plots")
    except ImportError as error:
        raise CommandError('The report needs matplotlib: pip install ".[plots]"') from error
