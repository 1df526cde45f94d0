"""Only the tests with `school` or `db` may touch the database."""

import re
import sys

import pytest
from django.core.management import CommandError
from django.utils import timezone

from crokodil.laboratory.folder_data import read_folder
from crokodil.laboratory.site_data import read_site
from crokodil.library.models import Post
from recommender.evaluation.protocols import PROTOCOLS
from tests.laboratory.folders import FILINGS, POSTS, assignments, run, write, write_activities

FEW = "--method", "default", "--method", "AScore", "--sample", "4"


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "assignments", POSTS, assignments())
    return tmp_path


def test_every_protocol_runs_on_a_folder_and_the_report_stands_alone(folder):
    write_activities(folder)

    out, err = run("evaluate", folder, *FEW, "--out", folder / "report.html")

    report = (folder / "report.html").read_text(encoding="utf-8")
    for protocol in PROTOCOLS.values():
        assert protocol.title in out
        assert protocol.title in err
        assert protocol.title in report
    assert "Skipped" not in out
    assert "literal and strict" in report
    assert report.count("<svg") == 6 * 2 + 5
    assert not re.search(r'<script|src=|@import|url\((?!#)|href="(?!#|data:)', report)
    assert not re.search("basalt|reader", report)


def test_one_seed_gives_one_result(folder):
    def output(seed):
        return run("evaluate", folder, *FEW, "--protocol", "rt", "--by", "tag", "--seed", seed)[0]

    assert "Queried by tag" in output(1)
    assert output(1) == output(1) != output(2)


def test_what_does_not_apply_is_skipped_with_a_reason(folder):
    write(folder, "assignments", POSTS, [(user, resource, "", "") for user, resource, *_ in assignments()])

    out, _ = run("evaluate", folder, *FEW)

    for reason in (
        "Nothing is filed",
        "Nobody has used a tag",
        "The posts have no times",
        "It needs a folder",
    ):
        assert f"Skipped. {reason}" in out
    assert "Paired difference" in out


def test_a_folders_own_split_is_used_without_the_filings_of_its_hidden_posts(folder):
    rows = assignments()
    user, resource, *_ = rows[0]
    write(folder, "train", POSTS, rows[2:])
    write(folder, "test", POSTS, rows[:2])
    write(folder, "activity_train", FILINGS, [(user, resource, "a", ""), (*rows[-1][:2], "b", "")])

    split = read_folder(folder).splits["user-split"]()

    assert [len(resources) for resources in split.hidden.values()] == [1]
    assert len(split.train.activities.filings) == len(split.train.activities.members) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a folder or --site"),
        (["{}", "--site"], "either a folder or --site"),
        (["{}/nowhere"], "has no assignments.csv.gz"),
        (["{}", "--sample", "-1"], "cannot be negative"),
        (["{}", "--method", "magic"], "invalid choice"),
        (["{}", "--out", "{}/nowhere/report.html"], "not a file that can be written"),
    ],
)
def test_a_failure_is_one_line(folder, arguments, message):
    with pytest.raises(CommandError, match=message) as failure:
        run("evaluate", *(argument.format(folder) for argument in arguments))
    assert "\n" not in str(failure.value)


def test_only_the_report_needs_matplotlib_and_says_so_before_reading_anything(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for name in ("report", "plots"):
        monkeypatch.delitem(sys.modules, f"recommender.evaluation.{name}", raising=False)
        monkeypatch.delattr(f"recommender.evaluation.{name}", raising=False)

    with pytest.raises(CommandError, match=r'pip install "\.\[plots\]"'):
        run("evaluate", folder / "nowhere", "--out", folder / "report.html")
    assert "nDCG@10" in run("evaluate", folder, *FEW, "--protocol", "user-split")[0]


def test_the_site_is_evaluated_without_a_title_or_a_name_in_the_report(school, tmp_path):
    for user in (school.ana, school.ben, school.cy):
        for number in range(3):
            into = [school.project] if user != school.cy else []
            school.post(user, "Basalt", url=f"https://example.org/basalt/{number}", tags="lava", into=into)
    Post.objects.filter(pk=school.post(school.ana, into=[school.project]).pk).update(
        deleted_at=timezone.now()
    )

    whole = read_site().whole
    out, _ = run("evaluate", "--site", *FEW, "--out", tmp_path / "report.html")

    assert (len(whole.posts), len(whole.activities.filings)) == (9, 6)
    assert whole.friends[school.ana.pk] == {school.cy.pk}
    assert whole.teammates[school.ana.pk] == {school.ben.pk}
    assert whole.activities.parents[school.project.pk] == school.team.root.pk
    assert (school.ben.pk, school.team.root.pk) in whole.activities.members
    assert "MAP on the same hidden posts" in out
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"(?i)\b(basalt|lava|ana|ben|project|team)\b", out + report)


def test_an_empty_site_skips_everything(db):
    assert run("evaluate", "--site")[0].count("Skipped.") == len(PROTOCOLS)
