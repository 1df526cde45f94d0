"""What a backup says about itself."""

import json
import re
from dataclasses import asdict, dataclass, fields
from importlib import metadata
from typing import Any, get_args, get_origin

from django.db.migrations.loader import MigrationLoader

from crokodil.core.commands import unknown_migrations
from crokodil.operations.backups.reporting import BackupError, DamagedError

FORMAT = "crokodil-backup"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: int
    last_id: int
    """The highest that was ever given out, also to a row that is gone."""


@dataclass(frozen=True)
class Manifest:
    version: str
    made_at: str
    migrations: list[str]
    tables: dict[str, Table]
    files: list[str]
    missing_files: list[str]
    pack: list[str]
    has_key: bool
    key_fingerprint: str

    def __str__(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows, {len(self.files):,} files and {'the' if self.pack else 'no'} knowledge pack"

    @property
    def applied(self) -> set[tuple[str, str]]:
        return {(app, name) for app, _, name in (each.partition(".") for each in self.migrations)}

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}, indent=1)

    @classmethod
    def of(cls, stated: dict[str, Any]) -> "Manifest":
        """Refuses one that this version cannot restore."""
        if _checked(int, stated.get("format_version"), "format_version") > FORMAT_VERSION:
            raise _newer(f"its format is {stated['format_version']}")
        manifest: Manifest = _checked(cls, stated, "top")
        if _numbers(manifest.version) > _numbers(this_version()):
            raise _newer(f"{manifest.version!r}")
        if unknown := unknown_migrations(MigrationLoader(None), manifest.applied):
            raise _newer(f"it has {unknown[0]!r}")
        return manifest


def this_version() -> str:
    return metadata.version("crokodil")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def _newer(sign: str) -> BackupError:
    return BackupError(
        f"The backup is from a newer version of CROKODIL ({sign}), and this is {this_version()}. "
        "Upgrade first."
    )


def _checked(kind: Any, value: Any, name: str) -> Any:
    """The value as that type. Keys that this version does not know are passed over."""
    is_record = kind in (Manifest, Table)
    if type(value) is not (dict if is_record else get_origin(kind) or kind):
        raise DamagedError(f"its manifest has no valid {name!r}")
    if is_record:
        return kind(*(_checked(field.type, value.get(field.name), field.name) for field in fields(kind)))
    if isinstance(value, list):
        return [_checked(get_args(kind)[0], item, name) for item in value]
    if isinstance(value, dict):
        return {key: _checked(get_args(kind)[1], item, name) for key, item in value.items()}
    return value
