"""Writes tests/stored/VERSION/: a small site as this version stores it, its backup, and an export.

Run it once for each release, as `.venv/bin/python -m scripts.store_release`. Later versions must open them.
"""

import json
import os
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

from benchmarks.live_site import live_site

STORED = Path(__file__).resolve().parents[1] / "tests" / "stored"
_KEPT = ("crokodil.sqlite3", "secret_key", "files", "knowledge")


def main() -> None:
    target = STORED / metadata.version("crokodil")
    if target.exists():
        sys.exit(f"{target} exists. What a release has stored is never written again.")
    for name in ("DATABASE_URL", "REDIS_URL", "CROKODIL_SECRET_KEY"):
        os.environ.pop(name, None)
    os.environ["CROKODIL_TEXT_MODEL"] = "none"
    os.chdir(STORED.parents[1])
    with tempfile.TemporaryDirectory() as folder, live_site(Path(folder)) as site:
        site.command("migrate")
        site.command("shell", "--command", "from scripts.sample_site import fill; fill()")
        export = site.command("export_library", "--user", "ana", "--format", "json").stdout
        for log in site.folder.glob("knowledge/*/store/LOG"):  # It describes this machine.
            log.unlink()
        target.mkdir(parents=True)
        site.command("backup", target / "backup.zip")
        (target / "export.json").write_text(export, encoding="utf-8")
        counts = _counts(site.folder / "crokodil.sqlite3")
        (target / "counts.json").write_text(json.dumps(counts, indent=1) + "\n")
        with tarfile.open(target / "site.tar.xz", "w:xz") as archive:
            for name in _KEPT:
                archive.add(site.folder / name, name, filter=_anonymous)
    print(f"Wrote {target}")


def _counts(path: Path) -> dict[str, int]:
    """Read without the site's code. Closing the database also empties its log into it."""
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
        return {
            name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0]
            for (name,) in tables.fetchall()
            if not name.startswith(("sqlite_", "library_searchindex", "django_migrations"))
        }


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    main()
