"""Installs CROKODIL as a user would, away from the checkout, and takes the demo through its whole loop.

    .venv/bin/python -m scripts.check_install [wheel] [git]

Each source gets a new virtual environment. The git repository is made from the files as they are now.
"""

import re
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

from benchmarks.live_site import LiveSite, live_site

CHECKOUT = Path(__file__).resolve().parents[1]


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def wheel(scratch: Path) -> str:
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, CHECKOUT)
    return str(next(scratch.glob("crokodil-*.whl")))


def git(scratch: Path) -> str:
    run("git", "init", "--quiet", "--bare", repository := scratch / "crokodil.git")
    tool = ["git", "-C", CHECKOUT, "--git-dir", repository, "--work-tree", CHECKOUT]
    run(*tool, "add", "--all")
    run(*tool, "-c", "user.name=CI", "-c", "user.email=ci@localhost", "commit", "--quiet", "--message=All")
    return f"git+{repository.as_uri()}"


SOURCES: dict[str, Callable[[Path], str]] = {"wheel": wheel, "git": git}


def check(source: Callable[[Path], str], scratch: Path) -> None:
    venv.create(scratch / "venv", with_pip=True)
    pinned = ["--constraint", CHECKOUT / "requirements.txt"]
    run(scratch / "venv/bin/pip", "install", "--quiet", "--no-compile", *pinned, source(scratch))
    (scratch / "site").mkdir()
    with live_site(scratch / "site") as site:
        site.program = [str(scratch / "venv/bin/crokodil")]
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            site.environment.pop(name, None)
        place = site.command(
            "shell", "--no-imports", "--command", "import crokodil; print(crokodil.__file__)"
        )
        assert place.stdout.startswith(str(scratch.resolve())), place.stdout
        site.start("--demo")
        go_through_the_loop(site)
        assert site.stop() == 0
        assert "Traceback" not in site.log.read_text(), site.log.read_text()


def go_through_the_loop(site: LiveSite) -> None:
    sign_in = site.request("/accounts/login/", {})[1].decode()
    name = re.findall(r'name="username" value="(\w+)"', sign_in)[0]
    token = site.command("drf_create_token", name).stdout.split()[2]

    site.api(token, "posts/", {"url": "https://example.org/quokka", "title": "Quokkas", "tags": ["animals"]})
    assert [post["title"] for post in site.api(token, "posts/?q=%22quokkas%22")["results"]] == ["Quokkas"]
    first = site.filled_round(token, site.api(token, "rounds/", {})["id"])
    ratings = {"ratings": {item["id"]: 5 for item in first["items"][:3]}}
    second = site.filled_round(
        token, site.api(token, f"rounds/{first['id']}/ratings/", ratings)["next_round"]
    )
    items = [*first["items"], *second["items"]]
    assert len({item["url"] for item in items if item["reasons"]}) == 20

    browser = site.session(name)
    for path in ("/", "/library/", f"/rounds/{second['id']}/", "/api/v1/docs/"):
        status, page = site.request(path, browser)
        assert status == 200, path
        assert b"made on the spot" not in page, "No worker filled the round."
        files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.decode())
        assert {site.request(file, {})[0] for file in files} == {200}, path
    assert b"Sammlung" in site.request("/", browser | {"Accept-Language": "de"})[1]


def main() -> None:
    for name in sys.argv[1:] or SOURCES:
        with tempfile.TemporaryDirectory() as scratch:
            check(SOURCES[name], Path(scratch))
        print(f"Installed from the {name} source, the demo runs its whole loop.")


if __name__ == "__main__":
    main()
