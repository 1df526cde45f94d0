"""PostgreSQL, Redis and an S3 server on loopback, each with a folder of its own. The tests use them too."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psycopg
import redis

from benchmarks.live_site import wait_for

_WEED_PARTS = ("master", "volume", "filer", "s3")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as trial:
        return int(trial.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as trial:
        return trial.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A program with all that it starts. It can be stopped and started again."""

    stop_signal = signal.SIGTERM

    def __init__(
        self, command: list[Any], log: Path, environment: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        self.command, self.log = list(map(str, command)), log
        self.environment, self._options = environment, {"process_group": 0, **options}

    def start(self) -> None:
        with self.log.open("a") as log:
            self.child = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, **self._options
            )
        wait_for(self._has_started, seconds=120)

    def _has_started(self) -> bool:
        if self.child.poll() is not None:
            raise RuntimeError(f"{self.command[0]} has stopped: {self.log.read_text()[-2000:]}")
        return self.is_ready()

    def is_ready(self) -> bool:
        return True

    def stop(self) -> None:
        self.child.send_signal(self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(20)
        self.kill()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


class Postgres(Process):
    """Each commit reaches the disk. The settings are those that docs/production.md recommends."""

    stop_signal = signal.SIGINT  # It then does not wait for its clients.

    def __init__(self, folder: Path, log: Path) -> None:
        programs, port = _postgres_programs(), free_port()
        user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if not folder.exists():
            folder.mkdir()
            if user:
                shutil.chown(folder, user)
            options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8"]
            command = [programs / "initdb", folder, *options]
            subprocess.run(list(map(str, command)), user=user, cwd="/", check=True, capture_output=True)
        command = [programs / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", port, "-k", ""]
        command += ["--shared_buffers=2GB", "--max_wal_size=4GB", "--random_page_cost=1.1"]
        command += ["--log_min_error_statement=panic", "--log_error_verbosity=terse"]
        super().__init__(command, log, user=user, cwd="/")
        self.url = f"postgres://postgres@127.0.0.1:{port}/postgres"

    def is_ready(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


def _postgres_programs() -> Path:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or (debian and debian[-1])):
        raise FileNotFoundError("PostgreSQL's initdb is not on the PATH.")
    return Path(initdb).parent


class Redis(Process):
    """It stores nothing, and so is empty after a restart."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
        super().__init__(command, folder / "redis.log")
        self.url = f"redis://127.0.0.1:{port}/0"

    def is_ready(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False


class S3(Process):
    """SeaweedFS, with one private bucket. `settings` has what a site needs to use it."""

    stop_signal = signal.SIGKILL

    def __init__(self, folder: Path) -> None:
        ports = {f"{part}.port{kind}": free_port() for part in _WEED_PARTS for kind in ("", ".grpc")}
        command = ["weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-s3.port.iceberg=0"]
        command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0"]
        command += [f"-{name}={port}" for name, port in ports.items()]
        self.settings = {
            "CROKODIL_S3_BUCKET": "crokodil",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "crokodil",
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self._port = ports["s3.port"]
        super().__init__(command, folder / "s3.log", os.environ | self.settings, cwd=folder)

    def is_ready(self) -> bool:
        if is_up := is_listening(self._port):
            self.client().create_bucket(Bucket="crokodil")
        return is_up

    def client(self) -> Any:
        import boto3

        names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
        keys = {name.lower(): self.settings[name] for name in names}
        return boto3.client("s3", "us-east-1", endpoint_url=self.settings["AWS_ENDPOINT_URL"], **keys)
