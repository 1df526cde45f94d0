"""Making a backup."""

from itertools import count
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.utils import timezone

from crokodil.core.commands import Progress, cause_of
from crokodil.operations.backups import archive, dumping, files, keys, transactions
from crokodil.operations.backups.manifest import Manifest, this_version
from crokodil.operations.backups.packs import CopyingShelf
from crokodil.operations.backups.reporting import BackupError
from crokodil.operations.backups.schema import Schema
from crokodil.privacy import register

_TRIES = 4


def back_up(path: Path, progress: Progress) -> Manifest:
    """Write a backup. Files that the storage has lost are named, and it is written without them."""
    place = path.resolve()
    try:
        with archive.writing(place) as target:
            progress(f"Backing up to {path}")
            manifest = _write(target)
            target.writestr(archive.MANIFEST, manifest.to_json())
            for name in manifest.missing_files:
                progress(f"The stored file {name} is missing, so the backup does not have it.")
            if archive.holds_any(place, manifest.missing_files):
                kept = place.rename(place.with_stem(f"{place.stem}-until-{timezone.now():%Y%m%d-%H%M%S}"))
                progress(f"The earlier backup holds some of them, so it is kept as {kept}.")
    except OSError as error:
        raise BackupError(f"{path} was not written: {cause_of(error)}") from error
    return manifest


def _write(target: ZipFile) -> Manifest:
    """Files come first. If a job has removed one meanwhile, a later moment has rows that do without it."""
    lost: set[str] = set()
    for attempt in count(1):
        with transactions.one_moment():
            schema = Schema()
            names = files.referred_to(schema) | register.entries()
            missing = files.copy_into(target, names)
            if missing <= lost or attempt == _TRIES:
                made_at, tables = timezone.now(), dumping.dump(schema, target)
                break
        lost |= missing
    return Manifest(
        version=this_version(),
        made_at=made_at.isoformat(timespec="seconds"),
        migrations=[".".join(key) for key in schema.migrations],
        tables=tables,
        files=sorted(names - missing),
        missing_files=sorted(missing),
        pack=CopyingShelf(settings.KNOWLEDGE_DIR).copy_into(target),
        has_key=keys.copy_into(target),
        key_fingerprint=keys.fingerprint(),
    )
