import http.client
import socket
from argparse import ArgumentParser
from contextlib import closing
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connections
from django.urls import reverse

from crokodil.accounts.models import Site
from crokodil.core.commands import SiteCommand
from crokodil.demo.loader import load_demo
from crokodil.operations import lan, programs
from crokodil.operations.first_run import issue_setup_token
from crokodil.operations.supervisor import CrashLoopError, supervise

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(SiteCommand):
    help = "Migrate, then run the web server, the workers and the scheduler until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # `crokodil.cli` looks for --demo by name.
        where = parser.add_mutually_exclusive_group()
        where.add_argument("--host", default="127.0.0.1")
        where.add_argument(
            "--lan", action="store_true", help="let phones on this network in, and show them the address"
        )
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--demo", action="store_true", help="run a demo class, in a data folder of its own"
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["lan"]:
            options["host"] = _EVERY_ADDRESS[0]
        options["address"] = _free_address(options["host"], options["port"])
        return super().execute(*args, **options)

    def prepare_database(self) -> None:
        self.progress(f"Preparing the site in {settings.DATA_DIR}")
        call_command("migrate", verbosity=0)

    def handle(self, *, host: str, address: tuple[str, int], demo: bool, **options: Any) -> None:
        if demo:
            load_demo()
        elif Site.current().is_demo:
            raise CommandError("This data holds the demo. Add --demo, or choose another CROKODIL_DATA_DIR.")
        token = issue_setup_token()
        connections.close_all()

        shown = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        hosts = [*settings.ALLOWED_HOSTS, "*" if host in _EVERY_ADDRESS else shown]
        environment = programs.environment() | {"CROKODIL_HOSTS": ",".join(hosts)}
        invitation = self._invite(address[1], environment, demo) if options["lan"] else ""
        announce = partial(self._announce, f"{shown}:{address[1]}", token, invitation)
        try:
            supervise(programs.embedded(*address), environment, announce)
        except CrashLoopError as error:
            raise CommandError(error) from error
        self.progress("Stopped.")

    def _invite(self, port: int, environment: dict[str, str], demo: bool) -> str:
        """The teacher browses localhost, so the site is told the address for its links and cards."""
        urls = [settings.SITE_URL] if settings.SITE_URL else [f"http://{ip}:{port}" for ip in lan.addresses()]
        if urls:
            environment["CROKODIL_URL"] = urls[0]
        return "\n".join(lan.invitation(urls, demo=demo, terminal=self.stdout.isatty()))

    def _announce(self, authority: str, token: str, invitation: str) -> bool:
        if not _is_healthy(authority):
            return False
        lines = [f"CROKODIL is running at http://{authority}/ (Ctrl-C stops it)"]
        if invitation:
            lines.append(f"\n{invitation}\n")
        if token and invitation:
            lines.append("Whoever sees the next link can take the site: use it before showing this screen.")
        if token:
            lines.append(f"Create the first admin at http://{authority}{reverse('setup', args=[token])}")
        self.stdout.write("\n".join([*lines, ""]))  # At once, for a script that waits for the first line.
        self.stdout.flush()
        return True


def _free_address(host: str, port: int) -> tuple[str, int]:
    """The address to listen on. Port 0 picks a free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as trial:
            ip, port = trial.getsockname()[:2]
            return ip, port
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise CommandError(
            f"Cannot listen on {host}:{port}: {reason}. Try another --port or --host."
        ) from error


def _is_healthy(authority: str) -> bool:
    try:
        with closing(http.client.HTTPConnection(authority, timeout=2)) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
