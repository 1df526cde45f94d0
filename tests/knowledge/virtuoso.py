"""A real Virtuoso, the server behind dbpedia.org, on loopback and in a folder of its own."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.school import needs

MAX_ROWS = 10_000
"""As on dbpedia.org."""

_INI = """\
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
LockFile = virtuoso.lck
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
TempStorage = TempDatabase

[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx

[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
CheckpointInterval = 0
CheckpointSyncMode = 0
SchedulerInterval = 0
NumberOfBuffers = 10000
MaxDirtyBuffers = 8000
ThreadsPerQuery = 1
CaseMode = 2

[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerRoot = .
ServerThreads = 4

[SPARQL]
ResultSetMaxRows = {max_rows}
"""


@contextmanager
def virtuoso(folder: Path, files: list[Path]):
    """Yields the address of an endpoint that holds these N-Triples files, which may be gzipped."""
    needs(shutil.which("virtuoso-t"), "Virtuoso is not installed (Debian: virtuoso-opensource-7-bin).")
    sql_port, http_port = _free_ports(2)
    ini = _INI.format(sql_port=sql_port, http_port=http_port, max_rows=MAX_ROWS)
    (folder / "virtuoso.ini").write_text(ini)
    log = folder / "output.log"
    with log.open("w") as output:
        server = subprocess.Popen(["virtuoso-t", "+foreground"], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while "Server online at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        for number, file in enumerate(files):
            _load(sql_port, shutil.copy(file, folder / f"{number}{file.suffix}"))
        yield f"http://127.0.0.1:{http_port}/sparql"
    finally:
        server.kill()
        server.wait()


def _free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def _load(port, file):
    opener = "gz_file_open" if file.suffix == ".gz" else "file_open"
    statement = f"log_enable(2, 1); DB.DBA.TTLP({opener}('./{file.name}'), '', 'http://dbpedia.org');"
    # A new database's administrator is "dba", with that as the password.
    command = ["isql-vt", f"127.0.0.1:{port}", "dba", "dba", f"exec={statement}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    assert "*** Error" not in done.stdout + done.stderr, done.stdout + done.stderr
