"""No test here may touch the database."""

import csv
from collections import defaultdict

import pytest
from django.core.management import CommandError

from crokodil.exchange.dataset_tables import Folder
from tests.laboratory.folders import POSTS, assignments, run, write, write_activities


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "train", POSTS, assignments())
    return tmp_path


def rank(task, folder, *options):
    """By query, the resources in order. It checks the format on the way."""
    run("rank", task, folder, "--out", folder / "run.csv", *options)
    header, *rows = csv.reader((folder / "run.csv").read_text(encoding="utf-8").splitlines())
    assert header == ["query", "rank", "resource", "score"]
    lists = defaultdict(dict)
    for query, place, resource, score in rows:
        assert all(float(score) <= earlier for earlier in lists[query].values())
        lists[query][resource] = float(score)
        assert int(place) == len(lists[query]) <= 10
    return {query: list(ranking) for query, ranking in lists.items()}


def test_each_user_gets_ten_that_are_not_theirs_without_any_optional_table(folder):
    lists = rank("users", folder)

    assert [len(ranking) for ranking in lists.values()] == [10] * 12
    assert lists["reader0"][0].startswith("basalt")
    assert not any(resource in lists[user] for user, resource, *_ in assignments())


def test_an_activity_gets_what_is_not_filed_in_it_even_without_a_post(folder):
    write_activities(folder)
    write(folder, "resources", "resource,title,url", [("unsaved", "Sonnet", "")])

    lists = rank("activities", folder)

    assert "unsaved" in lists["b"]
    assert "sonnet-0" not in lists["b"]
    assert lists["a"][0].startswith("basalt")


@pytest.mark.parametrize("task", ["users", "activities"])
def test_no_other_table_is_read(folder, task):
    write_activities(folder)
    before = rank(task, folder)
    for name in (
        "assignments",
        "test",
        "train_global",
        "test_global",
        "activity_test",
        "activity_assignments",
    ):
        (folder / f"{name}.csv.gz").write_bytes(b"\x1f\x8b damaged")

    assert rank(task, folder) == before


def test_user_tag_and_time_may_be_empty(folder):
    more = [("", "ownerless", "basalt", ""), ("quiet", "basalt-1", "", "")]
    write(folder, "train", POSTS, [*assignments(), *more])

    lists = rank("users", folder)

    assert "" not in lists
    assert len(lists["quiet"]) == 10
    assert any("ownerless" in ranking for ranking in lists.values())


def test_a_method_is_chosen_by_name_in_any_case(folder):
    write(folder, "train", POSTS, [*assignments(), *((f"fan{n}", "hit", f"t{n}", "") for n in range(20))])

    assert rank("users", folder, "--method", "Popularity")["reader0"][0] == "hit"
    assert rank("users", folder)["reader0"][0] != "hit"


@pytest.mark.parametrize(
    ("task", "train", "options", "message"),
    [
        ("users", None, [], "has no train.csv.gz"),
        ("users", [], [], "has no rows"),
        ("users", [("ana", "r", "t", "01/02/2024")], [], "train.csv.gz, line 2"),
        ("users", [("ana", "r", "t", "")], ["--method", "magic"], "invalid choice"),
        ("activities", [("ana", "r", "t", "")], [], "has no activities.csv.gz"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(tmp_path, task, train, options, message):
    if train is not None:
        write(tmp_path, "train", POSTS, train)

    with pytest.raises(CommandError, match=message) as failure:
        rank(task, tmp_path, *options)

    assert "\n" not in str(failure.value)
    assert not (tmp_path / "run.csv").exists()


def test_activities_are_read_as_data_frames_and_people_write_them(tmp_path):
    (tmp_path / "activities.csv").write_text("```\nactivity,parent,title\n-,-,-\n1,,Rocks\n2,1.0,Lava\n```\n")
    (tmp_path / "activity_train.csv").write_text("user,resource,activity\n-,-,-\nana,r,2.0\n")

    assert Folder(tmp_path).activities() == {"1": ("", "Rocks"), "2": ("1", "Lava")}
    assert Folder(tmp_path).filings("activity_train") == [("ana", "r", "2")]


@pytest.mark.parametrize(("row", "message"), [(",,Lava", "is empty"), ("1,,Lava", "another parent or title")])
def test_an_activity_needs_a_name_of_its_own(folder, row, message):
    (folder / "activities.csv").write_text(f"activity,parent,title\n1,,Rocks\n{row}\n")

    with pytest.raises(CommandError, match=f"line 3: .*{message}"):
        rank("activities", folder)
