"""What our management commands share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from recommender.knowledge.pack import PackError
from recommender.sources.service import ServiceError

Progress = Callable[[str], None]
"""Takes a line for whoever is waiting, as `SiteCommand.progress` does."""


class SiteCommand(BaseCommand):
    """A command that works on a site's database, and reports an expected failure in one line."""

    requires_system_checks = ()

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        parser.print_usage = lambda file=None: None  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        with failing_in_one_line():
            self.prepare_database()
            return super().execute(*args, **options)

    def prepare_database(self) -> None:
        """Set up an empty database. One that holds data is upgraded only on request."""
        executor = MigrationExecutor(connection)
        refuse_newer_database(executor.loader)
        if not executor.loader.applied_migrations:
            call_command("migrate", verbosity=0)
        elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise CommandError("The database is from an older version. Run `crokodil migrate` first.")

    def progress(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


@contextmanager
def failing_in_one_line() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from error
    except (PackError, ServiceError) as error:
        raise CommandError(error) from error
    except (DatabaseError, OSError) as error:
        raise CommandError(cause_of(error)) from error


def check_output(path: Path) -> None:
    """So that a command fails before its long work, not after it."""
    if path.is_dir() or not path.parent.is_dir():
        raise CommandError(f"{path} is not a file that can be written.")


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return " ".join(str(error).split())


def unknown_migrations(loader: MigrationLoader, applied: Iterable[tuple[str, str]]) -> list[str]:
    """Those that this version does not have, and so a later one has brought."""
    replaced = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    return sorted(map(".".join, set(applied) - set(loader.disk_migrations) - replaced))


def refuse_newer_database(loader: MigrationLoader) -> None:
    if unknown := unknown_migrations(loader, loader.applied_migrations):
        raise CommandError(
            f"The database is from a newer version of CROKODIL (it has {unknown[0]}). "
            "Install that version, or restore an earlier backup into an empty site."
        )
