import os
import re
import sys
import tempfile
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder

from crokodil.accounts.models import Site
from crokodil.core.commands import SiteCommand
from crokodil.operations import programs
from crokodil.operations.status import metrics


class Command(SiteCommand):
    help = "Be one process of a site that something else supervises, such as systemd or Docker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "role",
            type=lambda role: re.sub(r"-\d+$", "", role),
            choices=["web", *programs.THREADS, "scheduler"],
            help="it may have a number, as in rounds-2, which means nothing here",
        )
        parser.add_argument("--host", default="127.0.0.1", help="the web server's IP address")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=2, help="of the web server; about one a core")

    def prepare_database(self) -> None:
        """Processes that start together must not all migrate."""
        if not MigrationRecorder(connection).has_table():
            raise CommandError("The database is empty. Run `crokodil migrate` first.")
        super().prepare_database()

    def handle(self, *, role: str, host: str, port: int, processes: int, **options: Any) -> None:
        if not settings.REDIS_URL or connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL and REDIS_URL, or else use `crokodil serve`.")
        if Site.current().is_demo:
            raise CommandError("This data holds the demo, to whose accounts anybody can sign in.")
        connections.close_all()
        environment = programs.environment()
        if role == "web":
            program = programs.web(host, port, processes)
            if settings.METRICS_TOKEN:
                environment[metrics.SHARED_FOLDER] = tempfile.mkdtemp(prefix="crokodil-metrics-")
        else:
            program = programs.SCHEDULER if role == "scheduler" else programs.worker(role)
        os.execve(sys.executable, [sys.executable, "-m", *program], environment)
