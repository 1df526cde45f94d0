"""The two ways to run a site, each with its data in one folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.live_site import LiveSite
from benchmarks.servers import Postgres, Process, Redis, free_port, is_listening

_CROKODIL = [sys.executable, "-m", "crokodil"]
_UNHURRIED = ("imports", "rebuilds", "knowledge")


class _Web(Process):
    def is_ready(self) -> bool:
        return is_listening(int(self.command[-1]))


class Site(LiveSite):
    """`serve`, on SQLite."""

    def __init__(self, folder: Path, *, disk: Path | None = None) -> None:
        """`disk` is for the data, if that is not to be in the folder with the logs."""
        self.disk = disk or folder
        inherited = {name: os.environ[name] for name in os.environ.keys() - {"DATABASE_URL", "REDIS_URL"}}
        own = {"CROKODIL_DATA_DIR": str(self.disk / "site"), "DJANGO_SETTINGS_MODULE": "crokodil.settings"}
        super().__init__(folder, inherited | own | {"CROKODIL_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"})
        self.processes: dict[str, Process] = {}

    @contextmanager
    def services(self) -> Iterator[None]:
        yield

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            port = free_port()
            self.url = f"http://127.0.0.1:{port}"
            for name, process in self._programs(port).items():
                process.log.unlink(missing_ok=True)
                self.processes[name] = stack.enter_context(process)
            yield

    def _programs(self, port: int) -> dict[str, Process]:
        return {"serve": _Web([*_CROKODIL, "serve", "--port", port], self.log, self.environment)}


class Cluster(Site):
    """Each process by itself, on PostgreSQL and Redis, as the files in deploy/ run them."""

    def __init__(self, folder: Path, *, disk: Path | None = None, round_workers: int = 1) -> None:
        super().__init__(folder, disk=disk)
        self._round_workers = round_workers

    @contextmanager
    def services(self) -> Iterator[None]:
        with (
            Postgres(self.disk / "postgres", self.folder / "postgres.log") as postgres,
            Redis(self.folder) as redis,
        ):
            self.processes |= {"PostgreSQL": postgres, "Redis": redis}
            self.environment |= {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
            yield

    def _programs(self, port: int) -> dict[str, Process]:
        roles = {f"rounds {number + 1}": "rounds" for number in range(self._round_workers)}
        roles |= {role: role for role in (*_UNHURRIED, "scheduler")}
        web = [*_CROKODIL, "run", "web", "--port", port]
        return {name: self.worker(name, role) for name, role in roles.items()} | {
            "web": _Web(web, self.folder / "web.log", self.environment)
        }

    def worker(self, name: str, role: str) -> Process:
        lower = partial(os.nice, 10) if role in _UNHURRIED else None
        log = self.folder / f"{name}.log"
        return Process([*_CROKODIL, "run", role], log, self.environment, preexec_fn=lower)
