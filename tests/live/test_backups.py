"""The real commands, beside a site that is running."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile

import pytest

from benchmarks.live_site import live_site
from tests.operations.sites import RELEASES, manifest_of, members


def titles(site, token, path):
    return {item["title"] for item in site.api(token, path)["results"]}


def save(site, token, title):
    url = f"https://example.org/{title.lower().replace(' ', '-')}"
    site.api(token, "posts/", {"url": url, "title": title, "tags": [{"label": "lava"}]})


def unless_refused(site, token, path, body=None):
    """The API's answer, or None if it asks to try again."""
    status, answer = site.request(f"/api/v1/{path}", {"Authorization": f"Token {token}"}, body)
    assert status in (200, 201, 503), answer
    return None if status == 503 else json.loads(answer)


def during(command, again):
    """Return what `again` answered, each time that it was called while the command ran."""
    done = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        answers = pool.submit(lambda: list(map(again, takewhile(lambda _: not done.is_set(), count()))))
        try:
            command()
        finally:
            done.set()
        return answers.result()


def in_backup(backup, table):
    columns = manifest_of(backup)["tables"][table]["columns"]
    lines = members(backup)[f"tables/{table}.jsonl"].splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]


@pytest.mark.long
def test_a_running_site_is_restored_into_backed_up_and_put_back(tmp_path):
    stored, backup = RELEASES[-1] / "backup.zip", tmp_path / "site.zip"
    [ana] = (token["key"] for token in in_backup(stored, "authtoken_token"))
    [session] = (row["session_key"] for row in in_backup(stored, "django_session"))
    with live_site(tmp_path) as site:
        site.start()

        site.command("restore", stored)
        assert (
            site.request("/", {"Cookie": f"sessionid={session}"})[0] == 200
        )  # Signed with the backup's key.
        assert (site.folder / "secret_key").read_bytes() == members(stored)["secret_key"]
        assert {"Geysers", "Obsidian"} <= titles(site, ana, "recommendations/")

        saves = during(lambda: site.command("backup", backup), lambda number: save(site, ana, f"n{number}"))
        posts = {post["id"] for post in in_backup(backup, "library_post") if post["title"].startswith("n")}
        assert 0 < len(posts) < len(saves)
        every = {post["id"] for post in in_backup(backup, "library_post")}
        for table in ("library_searchentry", "library_tagging", "usage_event"):
            assert posts <= {row["post_id"] for row in in_backup(backup, table)} <= {None, *every}

        save(site, ana, "Obsidian")
        assert "Obsidian" not in titles(site, ana, "recommendations/")
        seen = during(
            lambda: site.command("restore", backup, "--replace"),
            lambda _: unless_refused(site, ana, "posts/?q=obsidian"),
        )
        assert all(answer["results"] for answer in seen if answer)
        assert seen.count(None) <= 1  # The search that was under way.
        assert "Obsidian" in titles(site, ana, "recommendations/")
        save(site, ana, "Andesite")
        assert titles(site, ana, "posts/?q=andesite") == {"Andesite"}


@pytest.mark.long
def test_a_save_that_was_acknowledged_during_a_restore_is_in_the_site_or_in_the_safety_backup(tmp_path):
    with live_site(tmp_path) as site:
        ana = site.add_user("ana")
        site.command("backup", tmp_path / "site.zip")
        site.start()

        answers = during(
            lambda: site.command("restore", tmp_path / "site.zip", "--replace"),
            lambda number: unless_refused(site, ana, "posts/", {"url": f"https://example.org/{number}"}),
        )

        site.command("backup", tmp_path / "after.zip")
        [safety] = (tmp_path / "backups").iterdir()
        before, after = (
            {post["url"] for post in in_backup(each, "library_post")}
            for each in (safety, tmp_path / "after.zip")
        )
        assert before
        assert {answer["url"] for answer in answers if answer} - before == after


@pytest.mark.long
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_backup_leaves_nothing(tmp_path, number):
    dying = (
        "import os; from django.core.management import call_command;"
        "from crokodil.operations.backups import keys; call_command('migrate', verbosity=0);"
        f"keys.copy_into = lambda archive: os.kill(os.getpid(), {int(number)});"
        f"call_command('backup', {str(tmp_path / 'out' / 'site.zip')!r})"
    )
    (tmp_path / "out").mkdir()
    with live_site(tmp_path) as site:
        killed = site.command("shell", "--command", dying, check=False)
        assert killed.returncode == -number or "Interrupted" in killed.stderr
        if not hasattr(os, "O_TMPFILE"):
            site.command("backup", tmp_path / "out" / "site.zip")
            (tmp_path / "out" / "site.zip").unlink()

    assert list((tmp_path / "out").iterdir()) == []
