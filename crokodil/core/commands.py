"""What our management commands share."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from recommender.knowledge.pack import PackError
from recommender.sources.service import ServiceError


class SiteCommand(BaseCommand):
    """A command that works on a site's database, and reports an expected failure in one line."""

    requires_system_checks = ()

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        parser.print_usage = lambda file=None: None  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare_database()
            return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (PackError, ServiceError) as error:
            raise CommandError(error) from error
        except (DatabaseError, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                raise CommandError(f"{error.filename}: {error.strerror}.") from error
            raise CommandError(" ".join(str(error).split())) from error

    def prepare_database(self) -> None:
        """Set up an empty database. One that holds data is upgraded only on request."""
        executor = MigrationExecutor(connection)
        if not executor.loader.applied_migrations:
            call_command("migrate", verbosity=0)
        elif executor.migration_plan(executor.loader.graph.leaf_nodes()):
            raise CommandError("The database is from an older version. Run `crokodil migrate` first.")

    def progress(self, message: str) -> None:
        self.stderr.write(message, style_func=str)
