"""The real commands, beside a site that is running."""

import json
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
    with live_site(tmp_path) as site:
        site.start()

        assert "restart" in site.command("restore", stored).stderr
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
            lambda _: len(site.api(ana, "posts/?q=obsidian")["results"]),
        )
        assert 0 not in seen
        assert "Obsidian" in titles(site, ana, "recommendations/")
        save(site, ana, "Andesite")
        assert titles(site, ana, "posts/?q=andesite") == {"Andesite"}
