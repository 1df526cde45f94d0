"""A real `crokodil serve` on loopback, with data of its own. The tests use it too.

With DATABASE_URL set, it makes a database on that server and drops it afterwards. With REDIS_URL
set, it uses and empties that server's database 15, or 14 and 13 in further test processes.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import psycopg
import redis
from urllib3 import encode_multipart_formdata

T = TypeVar("T")

DATA = Path(os.environ.get("CROKODIL_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def wait_for(condition: Callable[[], T | None], seconds: float = 180, pause: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s.")
        time.sleep(pause)
    return result


class LiveSite:
    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.folder, self.environment = folder, environment
        self.log = folder / "serve.log"
        self.process: subprocess.Popen[bytes] | None = None
        self.url = ""
        self.program = [sys.executable, "-m", "crokodil"]

    def command(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=900)
        if check and done.returncode:
            raise RuntimeError(done.stderr)
        return done

    def add_user(self, name: str, *options: str) -> str:
        """Return the new account's token."""
        return self.command("add_user", name, *options).stdout.splitlines()[-1]

    def start(self, *options: str) -> None:
        command = [*self.program, "serve", "--port=0", *options]
        with self.log.open("w") as log:
            process = self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

        def address() -> re.Match[str] | None:
            if process.poll() is not None:
                raise RuntimeError(self.log.read_text())
            return re.search(r"running at (http://\S+)/", self.log.read_text())

        self.url = wait_for(address)[1]

    def stop(self) -> int | None:
        """As Ctrl-C does. Returns the exit status."""
        if self.process is None:
            return None
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    def request(self, path: str, headers: dict[str, str], body: object = None) -> tuple[int, bytes]:
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            if body is None:
                connection.request("GET", path, headers=headers)
            else:
                content = body if isinstance(body, bytes) else json.dumps(body)
                connection.request("POST", path, content, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            return response.status, response.read()

    def api(self, token: str, path: str, body: object = None) -> Any:
        status, answer = self.request(f"/api/v1/{path}", {"Authorization": f"Token {token}"}, body)
        if status >= 400:
            raise RuntimeError(f"{path} answered {status}: {answer[:300]!r}")
        return json.loads(answer)

    def upload(self, token: str, path: str, file: Path) -> Any:
        body, content_type = encode_multipart_formdata({"file": (file.name, file.read_bytes())})
        headers = {"Authorization": f"Token {token}", "Content-Type": content_type}
        return json.loads(self.request(f"/api/v1/{path}", headers, body)[1])

    def fetch_text_model(self) -> None:
        """The site is offline, and would do without one that was never downloaded."""
        code = (
            "from django.conf import settings; from recommender.sources.models import model_folder;"
            "settings.TEXT_MODEL and model_folder(settings.TEXT_MODEL)"
        )
        self.command("shell", "--command", code)

    def session(self, name: str) -> dict[str, str]:
        """The header of a browser in which this user is signed in."""
        code = (
            "from django.test import Client; client = Client();"
            f"client.force_login(User.objects.get(username={name!r}));"
            "print(client.cookies['sessionid'].value)"
        )
        return {"Cookie": f"sessionid={self.command('shell', '--command', code).stdout.split()[-1]}"}

    def filled_round(self, token: str, pk: int) -> Any:
        def ready() -> Any:
            answer = self.api(token, f"rounds/{pk}/")
            return answer if answer["state"] != "pending" else None

        return wait_for(ready, pause=0.02)


@contextmanager
def live_site(folder: Path) -> Iterator[LiveSite]:
    """A site that is not started yet."""
    environment = {
        **os.environ,
        "CROKODIL_DATA_DIR": str(folder),
        "CROKODIL_OFFLINE": "1",
        "DJANGO_SETTINGS_MODULE": "crokodil.settings",
    }
    with ExitStack() as stack:
        if server := os.environ.get("DATABASE_URL"):
            environment["DATABASE_URL"] = stack.enter_context(_database(server))
        if broker := os.environ.get("REDIS_URL"):
            number = 15 - int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
            environment["REDIS_URL"] = urlsplit(broker)._replace(path=f"/{number}").geturl()
            redis.Redis.from_url(environment["REDIS_URL"]).flushdb()
        site = LiveSite(folder, environment)
        stack.callback(site.stop)
        yield site


@contextmanager
def _database(server: str) -> Iterator[str]:
    name = f"crokodil_live_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
