import argparse
import os
import sys
from pathlib import Path

import django

from benchmarks.load.sites import Cluster, Site


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.load")
    parser.add_argument("folder", type=Path, help="for the site, which is made once and used again")
    parser.add_argument("--users", type=int, default=10_000, help="of a new site, with 100 posts each")
    parser.add_argument("--learners", type=int, default=300, help="who are at work")
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--via", choices=["Api", "Pages"], default="Api", type=str.title)
    parser.add_argument("--whole-rounds", action="store_true", help="rate ten items at a time, not one")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--embedded", action="store_true", help="`crokodil serve` on SQLite")
    kind.add_argument("--workers", action="store_true", help="compare one worker with two")
    kind.add_argument("--faults", action="store_true")
    return parser.parse_args()


def run(site: Site, options: argparse.Namespace) -> bool:
    site.command("migrate")
    site.fetch_text_model()
    os.environ.clear()
    os.environ.update(site.environment)
    django.setup()
    from benchmarks.load import campus, trial, workers
    from benchmarks.load.crowd import Crowd
    from crokodil.library.models import Post
    from crokodil.recommendations.models import Snapshot

    if not Post.objects.exists():
        campus.populate(options.users)
    if not Snapshot.objects.exists():
        campus.study()
        site.command("catch_up")
    print(f"{Post.objects.count():,} posts.", flush=True)
    campus.warm_up()
    if isinstance(site, Cluster) and options.workers:
        return workers.compare(site)
    crowd = Crowd(site, options.learners, options.via, whole_rounds=options.whole_rounds)
    with site.running():
        return (trial.under_faults if options.faults else trial.under_load)(site, crowd, options.seconds)


def main() -> None:
    options = arguments()
    (folder := options.folder.resolve()).mkdir(exist_ok=True)
    site = Site(folder) if options.embedded else Cluster(folder)
    with site.services():
        sys.exit(None if run(site, options) else "It did not hold.")


if __name__ == "__main__":
    main()
