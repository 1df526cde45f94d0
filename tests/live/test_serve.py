"""The real command, with its web server, Celery workers and broker."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks.live_site import live_site, wait_for
from tests.enrichment.web_server import Reply, WebServer
from tests.exchange.helpers import SLOW_FILE, bookmarks, link
from tests.school import CAPTIONS


@pytest.fixture
def site(tmp_path):
    with live_site(tmp_path) as site:
        yield site


def processes():
    listing = subprocess.run(
        ["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], capture_output=True, text=True, check=True
    )
    rows = (line.split(maxsplit=3) for line in listing.stdout.splitlines())
    return {
        int(pid): (int(parent), command) for pid, parent, state, command in rows if not state.startswith("Z")
    }


def descendants(pid):
    children = {child: command for child, (parent, command) in processes().items() if parent == pid}
    return children | {pid: command for child in children for pid, command in descendants(child).items()}


@pytest.mark.long
def test_a_new_site_prints_its_set_up_link_keeps_its_key_and_stops_cleanly(site):
    site.start()
    setup_link = wait_for(lambda: re.search(r"first admin at (\S+)", site.log.read_text()))[1]
    children, key = descendants(site.process.pid), site.folder / "secret_key"

    assert site.request(urlsplit(setup_link).path, {})[0] == 200
    assert site.request("/static/css/base.css", {})[0] == 200
    status, missing = site.request("/nowhere/", {})
    assert (status, b"Nothing here" in missing, b"DEBUG" in missing) == (404, True, False)
    assert key.stat().st_mode & 0o077 == 0
    secret = key.read_text()

    assert site.stop() == 0
    assert len(children) >= 4
    assert not children.keys() & processes().keys()
    assert "Traceback" not in site.log.read_text()
    site.command("catch_up")
    assert key.read_text() == secret


@pytest.mark.long
def test_workers_do_the_work_and_one_killed_mid_round_loses_nothing(site):
    token = site.add_user("ana")
    site.start("--host=localhost")
    other = site.add_user("ben")
    with ThreadPoolExecutor(8) as pool:  # Each link is sent twice at once, as by a double click.
        posts = [
            {"url": f"https://e.org/{n // 2}", "title": f"Lava {n // 2}", "audience": "everyone"}
            for n in range(50)
        ]
        list(pool.map(lambda post: site.api(other, "posts/", post), posts))
    assert len(site.api(token, "posts/")["results"]) == 25
    first = site.filled_round(token, site.api(token, "rounds/", {"topic": "lava"})["id"])

    # The next round has to read a new snapshot. A pipe in its place holds the worker there.
    site.command("catch_up")
    site.api(other, "posts/", {"url": "https://e.org/last", "audience": "everyone"})
    site.command("catch_up")
    snapshot = max((site.folder / "files" / "snapshots").iterdir(), key=lambda file: file.stat().st_mtime)
    workers = {
        re.search(r"hostname=(\w+)|$", command)[1]: pid
        for pid, command in descendants(site.process.pid).items()
    }
    os.kill(workers["imports"], signal.SIGSTOP)  # It would find the pipe, too.
    real = snapshot.rename(snapshot.with_suffix(".real"))
    os.mkfifo(snapshot)
    ratings = {"ratings": {first["items"][0]["id"]: 5}, "more": True}
    with ThreadPoolExecutor(2) as pool:
        outcome, again = pool.map(
            lambda _: site.api(token, f"rounds/{first['id']}/ratings/", ratings), range(2)
        )
    pipe = wait_for(lambda: opened_by_a_reader(snapshot))
    os.kill(workers["rounds"], signal.SIGKILL)
    os.close(pipe)
    real.replace(snapshot)
    os.kill(workers["imports"], signal.SIGCONT)

    def stored_round():
        """Not through the API, which would fill the round itself after a while."""
        found = f"Round.objects.filter(pk={outcome['next_round']})"
        query = f"print(list({found}.values_list('state', 'late', 'attempts')))"
        row = site.command("shell", "-v0", "-c", query).stdout.strip()
        return "pending" not in row and row

    assert wait_for(stored_round) == "[('ready', False, 2)]"
    second = site.api(token, f"rounds/{outcome['next_round']}/")
    assert outcome == again
    assert len({item["url"] for item in first["items"] + second["items"]}) == 20
    assert site.api(token, f"rounds/{first['id']}/")["items"][0]["stars"] == 5


@pytest.mark.long
def test_one_persons_slow_files_hold_up_nobody_else_and_can_be_cancelled(site, tmp_path):
    ana, ben = site.add_user("ana"), site.add_user("ben")
    site.environment["CROKODIL_IMPORT_SECONDS"] = "600"
    site.start()

    def send(token, content, path="imports/"):
        (tmp_path / "file.txt").write_bytes(content)
        return site.upload(token, path, tmp_path / "file.txt")["id"]

    def stage(token, pk):
        return site.api(token, f"imports/{pk}/")["stage"]

    def readers():
        return {pid for pid, command in descendants(site.process.pid).items() if "isolation.child" in command}

    slow = [send(ana, SLOW_FILE) for _ in range(6)]
    [reader] = wait_for(readers)
    quick = send(ben, bookmarks(link("https://e.org/")))
    send(ben, b"Pumice floats", "posts/upload/")

    assert wait_for(lambda: stage(ben, quick) == "previewed", pause=0.5)
    assert wait_for(lambda: site.api(ben, "posts/?q=pumice")["results"], pause=0.5)
    assert {stage(ana, pk) for pk in slow} == {"reading"}
    for pk in reversed(slow):
        assert site.api(ana, f"imports/{pk}/cancel/", {})["stage"] == "cancelled"
    assert wait_for(lambda: reader not in readers(), seconds=20)

    nested = send(ana, bookmarks(link("https://e.org/") + "<div><!--</div>-->" * 500_000))
    assert wait_for(lambda: stage(ana, nested) == "failed", pause=0.5)
    assert "Traceback" not in site.log.read_text()


def opened_by_a_reader(pipe):
    try:
        return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        return None


@pytest.mark.long
def test_killing_the_supervisor_leaves_no_process_behind_and_the_demo_stays_a_demo(site):
    site.start("--demo")
    children = descendants(site.process.pid)

    site.process.kill()

    assert wait_for(lambda: not children.keys() & processes().keys())
    assert "holds the demo" in site.command("serve", "--port=0", check=False).stderr


@pytest.mark.long
def test_commands_work_on_a_new_folder_and_fail_in_one_line(site):
    site.add_user("ana", "--password", "correct horse", "--teacher")
    file = Path(site.folder, "bookmarks.html")
    file.write_bytes(bookmarks(link("https://e.org", "Kürbis")))

    imported = site.command("import_library", file, "--user", "ana", "--audience", "friends")
    [post] = json.loads(site.command("export_library", "--user", "ana", "--format", "json").stdout)["posts"]

    assert imported.stdout == "1 added, 0 merged, 0 skipped.\n"
    assert (post["title"], post["audience"]) == ("Kürbis", "friends")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["add_user", "ANA"], "is taken"),
            (["import_library", file, "--user", "nobody"], "Nobody has"),
            (["import_library", "missing.html", "--user", "ana"], "No such file"),
            (["import_library", file, "--user", "ana", "--audience", "all"], "invalid choice"),
            (["load_dataset", site.folder], "has no assignments"),
            (["serve", "--port", taken.getsockname()[1]], "already in use"),
        ]:
            failed = site.command(*arguments, check=False)
            [line] = failed.stderr.splitlines()
            assert (failed.returncode > 0, failed.stdout, cause in line) == (True, "", True), line


@pytest.mark.long
def test_workers_fetch_a_saved_page_read_an_upload_and_study_them(site, tmp_path, starter_shelf, minilm):
    shutil.copytree(starter_shelf.folder, site.folder / "knowledge")
    site.environment["CROKODIL_TEXT_MODEL"] = str(minilm)
    site.environment |= {"CROKODIL_OFFLINE": "0", "CROKODIL_FETCH_ALLOWED": "127.0.0.1/32"}
    token = site.add_user("ana")
    site.start()
    (captions := tmp_path / "talk.srt").write_bytes(CAPTIONS)

    with closing(WebServer()) as server:
        url = server.serve("/", Reply(b"<title>Columns</title><p>Basalt is lava that cracks as it cools."))
        assert site.api(token, "posts/", {"url": url})["title"] == ""
        site.upload(token, "posts/upload/", captions)

        def both_found():
            found = site.api(token, "posts/?q=basalt")["results"]
            titles = {post["title"] for post in found if not post["by_meaning"]}
            return titles if len(titles) == 2 else None

        assert wait_for(both_found) == {"Columns", "talk"}
        assert server.paths == ["/"]

    meant = wait_for(lambda: site.api(token, "posts/?q=volcanic+stone")["results"])
    assert all(post["by_meaning"] for post in meant)
    [page] = site.api(token, "posts/?q=%22columns%22")["results"]
    wait_for(
        lambda: (
            {"title": "Lava", "tag": "Lava"} in site.api(token, f"resources/{page['resource']}/")["concepts"]
        )
    )
