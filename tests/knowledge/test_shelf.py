import subprocess
import sys

import pytest

from recommender.knowledge.building import Page, Wiki, pulse
from recommender.knowledge.pack import PackError
from recommender.knowledge.shelf import Shelf

STALLED_BUILD = """
import pathlib, sys
from recommender.knowledge.building import Page, Wiki
from recommender.knowledge.shelf import Shelf
shelf = Shelf(pathlib.Path(sys.argv[1]))
shelf.install((Wiki(), [Page("Never", "Text.")]), progress=lambda _: input("building\\n"))
"""


def source(title):
    return Wiki(), [Page(title, "Some text.")]


def packs(shelf):
    return {path for path in shelf.folder.iterdir() if path.is_dir()}


@pytest.fixture
def shelf(tmp_path):
    shelf = Shelf(tmp_path / "shelf")
    shelf.install(source("Old"))
    return shelf


def test_readers_switch_to_a_new_pack_and_the_previous_one_stays(shelf):
    reader = Shelf(shelf.folder)
    first = reader.current()
    assert reader.current() is first

    second, third = shelf.install(source("Second")), shelf.install(source("Third"))

    assert reader.current().resolve("Third")
    assert len({first.version, second.version, third.version}) == 3
    assert packs(shelf) == {second.folder, third.folder}


def test_an_empty_shelf_has_no_pack(tmp_path):
    assert Shelf(tmp_path / "nowhere").current() is None


@pytest.mark.parametrize("step", ["Reading pages", "Finding the topics", "Storing triples"])
def test_progress_can_cancel_a_build_with_its_own_exception(shelf, step, monkeypatch):
    def cancel(message):
        if message.startswith(step):
            raise TimeoutError("Cancelled.")  # An OSError, which must not be taken for a full disk.

    monkeypatch.setattr(pulse.Pulse, "is_due", True)

    with pytest.raises(TimeoutError, match="Cancelled"):
        shelf.install(source("New"), progress=cancel)
    assert shelf.current().resolve("Old")
    assert packs(shelf) == {shelf.current().folder}


def test_one_build_runs_at_a_time_and_a_killed_one_does_no_harm(shelf):
    command = [sys.executable, "-c", STALLED_BUILD, shelf.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as build:
        assert build.stdout.readline() == "building\n"
        with pytest.raises(PackError, match="Another knowledge pack is being built"):
            shelf.install(source("Second"))
        build.kill()
    old = Shelf(shelf.folder).current()
    assert old.resolve("Old")
    assert len(packs(shelf)) == 2

    new = shelf.install(source("New"))

    assert packs(shelf) == {old.folder, new.folder}
