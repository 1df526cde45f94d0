"""Downloading a dump, or another large file that a knowledge pack is made from."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3

from recommender.sources.service import ServiceError, user_agent

SIMPLE_ENGLISH = "https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2"
TIMEOUTS = 10, 30
"""Seconds to connect, and of silence."""
ABANDONED_AFTER = 24 * 3600
_PREFIX = "download-"


@contextmanager
def downloaded(
    url: str, folder: Path, *, contact: str = "", progress: Callable[[str], None] = lambda message: None
) -> Iterator[Path]:
    """The file, somewhere in `folder`, until the block ends. What `progress` raises cancels the download."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(folder)
        own = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=folder))
    try:
        progress("Connecting")
        with _answer(url, contact) as response:
            path = own / _file_name(url)
            _save(response, path, progress)
        yield path
    finally:
        shutil.rmtree(own, ignore_errors=True)


def probe(url: str, *, contact: str = "") -> str:
    """Whether it can be downloaded, and how large it is. Only the headers are read."""
    with _answer(url, contact) as response:
        size = _size(response)
    return f"Available, {_megabytes(size)}." if size else "Available, of unknown size."


def _answer(url: str, contact: str) -> requests.Response:
    agent = user_agent(" ".join(contact.split())).encode("ascii", "replace").decode()
    headers = {"User-Agent": agent, "Accept-Encoding": "identity"}
    try:
        response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUTS)
    except ValueError as error:
        raise ServiceError("That is not a valid http or https address.") from error
    except requests.Timeout as error:
        raise ServiceError(f"{_host(url)} did not answer in time.") from error
    except requests.exceptions.SSLError as error:
        raise ServiceError(f"The certificate of {_host(url)} could not be verified.") from error
    except requests.RequestException as error:
        raise ServiceError(f"{_host(url)} could not be reached.") from error
    if response.status_code != 200:
        response.close()
        raise ServiceError(f"{_host(url)} answered {response.status_code} for {_file_name(url)}.")
    if response.headers.get("Content-Type", "").startswith("text/html"):
        response.close()
        raise ServiceError(f"{_host(url)} answered with a web page. Give the address of the file itself.")
    return response


def _save(response: requests.Response, path: Path, progress: Callable[[str], None]) -> None:
    size, received, due = _size(response), 0, 0.0
    with _writing(path.parent):
        if size > shutil.disk_usage(path.parent).free:
            raise ServiceError(f"There is no room for {_megabytes(size)} in {path.parent.parent}.")
        file = path.open("wb")
    try:
        for block in _blocks(response):
            with _writing(path.parent):
                received += file.write(block)
                file.flush()
            if time.monotonic() >= due:
                progress(f"Downloading: {_megabytes(received)}" + (f" of {_megabytes(size)}" if size else ""))
                due = time.monotonic() + 1
    finally:
        with suppress(OSError):
            file.close()


def _blocks(response: requests.Response) -> Iterator[bytes]:
    """Whatever has arrived, so that progress is reported on a slow line too."""
    try:
        while block := response.raw.read1(1 << 20, decode_content=True):
            yield block
    except urllib3.exceptions.HTTPError as error:
        raise ServiceError(f"The download from {_host(response.url)} was cut off.") from error


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ServiceError(f"Cannot write the download to {folder}: {error.strerror}.") from error


def _remove_abandoned(folder: Path) -> None:
    """What a killed process left."""
    for old in folder.glob(_PREFIX + "*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > ABANDONED_AFTER:
                shutil.rmtree(old)


def _file_name(url: str) -> str:
    """Never that of a pickle: a pack's builder would trust it as the operator's own file."""
    name = re.sub(r"[^\w.-]", "_", urlsplit(url).path.rpartition("/")[2])[-100:].strip(".") or "download"
    return name + ".download" if name.lower().endswith(".pkl") else name


def _host(url: str) -> str:
    """Without a password or a query, which may be secret."""
    return urlsplit(url).hostname or "The server"


def _size(response: requests.Response) -> int:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
