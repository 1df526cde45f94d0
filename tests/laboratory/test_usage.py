"""`rank usage` and `evaluate` on events. No test here may touch the database."""

import csv
import math
from datetime import UTC, datetime, timedelta, timezone
from random import Random

import numpy as np
import pytest
from django.core.management import CommandError
from scipy.stats import ttest_1samp

from crokodil.laboratory.usage_logs import read_events, read_study
from recommender.evaluation.usage import moves
from recommender.evaluation.usage.experiments import cut_of, places_of_groups
from recommender.evaluation.usage.groups import grouping
from recommender.evaluation.usage.metadata import Description, Metadata
from recommender.evaluation.usage.pairs import pearson
from recommender.usage.relations import Relations
from recommender.usage.similarities import METHODS
from recommender.usage.succession import TUNED
from tests.laboratory.folders import run, write
from tests.recommender.usage.logs import log_of

HEADER = "user,resource,action,time,query,task"
SUBJECTS = "basalt", "sonnet"


def events(spelling=datetime.isoformat):
    """Thirty readers, each of four of the six resources on one subject, after a search."""
    random, rows = Random(1), []
    for user in range(30):
        began = datetime(2024, 3, 13, tzinfo=UTC) + timedelta(hours=9 * user)
        rows.append([f"reader{user}", "", "search", spelling(began), "a, b", ""])
        for step, number in enumerate(random.sample(range(6), 4)):
            time = spelling(began + timedelta(minutes=step // 2))
            rows.append([f"reader{user}", f"{SUBJECTS[user % 2]}-{number}", "view", time, "", ""])
    return rows


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "events", HEADER, events())
    resources = [
        (f"{each}-{n}", f"{each} part{each}{n}", f"All.{each}") for each in SUBJECTS for n in range(6)
    ]
    write(tmp_path, "resources", "resource,title,categories", resources)
    return tmp_path


def rank(path, *options):
    run("rank", "usage", path, "--out", path.parent / "run.csv", *options)
    return list(csv.DictReader((path.parent / "run.csv").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_puts_the_same_subject_first(folder, method):
    best = [row for row in rank(folder / "events.csv.gz", "--method", method) if row["rank"] == "1"]

    assert len(best) == 12
    assert all(row["query"][:6] == row["resource"][:6] and row["query"] != row["resource"] for row in best)


def test_it_ranks_as_the_site_does_and_leaves_out_what_four_users_opened(folder):
    rare = [[f"reader{user}", "rare", "view", "2024-03-13", "", ""] for user in [0, 1, 2, 3] * 3]
    write(folder, "events", HEADER, events() + rare)
    read = read_events(folder / "events.csv.gz", print)

    rows = rank(folder / "events.csv.gz")

    expected = [read.resources[other] for other, _ in Relations.fit(read.log).used_with(0)]
    assert [row["resource"] for row in rows if row["query"] == "basalt-0"] == expected
    assert "rare" not in {row[column] for row in rows for column in ("query", "resource")}


@pytest.mark.parametrize(
    "spelling",
    [
        lambda time: f"{time:%Y-%m-%d %H:%M}",
        lambda time: f"{time:%d.%m.%Y %H:%M:%S}",
        lambda time: time.astimezone(timezone(timedelta(hours=4))).isoformat(),
        lambda time: str(time.timestamp()),
        lambda time: str(int(time.timestamp()) * 1000),
    ],
)
def test_a_file_saved_another_way_and_newest_first_gives_the_same(folder, spelling):
    lines = [HEADER.upper().split(","), [], *reversed(events(spelling)), [""] * 6]
    (folder / "saved.txt").write_text("\r\n".join(map(";".join, lines)), encoding="utf-8-sig", newline="")

    assert rank(folder / "saved.txt", "--method", "next") == rank(
        folder / "events.csv.gz", "--method", "next"
    )


@pytest.mark.parametrize(("column", "related"), [("note", True), ("task", False), ("course", False)])
def test_no_session_runs_from_one_task_or_course_into_another(tmp_path, column, related):
    rows = [(user, resource, "2024-03-13", resource) for user in range(5) for resource in "ab"]
    write(tmp_path, "events", f"user,resource,time,{column}", rows)

    assert bool(rank(tmp_path / "events.csv.gz")) is related


def test_rows_without_a_user_are_left_out_and_those_without_a_time_stay_in_place(tmp_path):
    write(tmp_path, "events", "user,resource,time", [("u", "b", ""), ("", "c", ""), ("u", "a", "2024-03-13")])
    notes = []

    read = read_events(tmp_path / "events.csv.gz", notes.append)

    assert [read.resources[id] for id in read.log.resources] == ["b", "a"]
    assert notes == ["Rows left out for having no user: 1"]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("user,item,time", [], "No header with the columns user, resource, time"),
        ("user,resource,time", [], "has no rows"),
        ("user,resource,time", [("u", "a", "01/02/2024")], "line 2: “01/02/2024” is not a date, or can be"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, header, rows, message):
    write(tmp_path, "events", header, rows)

    with pytest.raises(CommandError, match=message):
        rank(tmp_path / "events.csv.gz")
    assert not (tmp_path / "run.csv").exists()


@pytest.mark.parametrize(("task", "method"), [("usage", "ease"), ("users", "conjoint")])
def test_a_method_is_only_for_its_kind_of_data(folder, task, method):
    with pytest.raises(CommandError, match=f"The method {method} is not for {task}"):
        run("rank", task, folder, "--out", folder / "run.csv", "--method", method)


def test_evaluate_runs_the_three_experiments_and_the_prediction(folder):
    out, _ = run("evaluate", folder, "--out", folder / "report.html")

    rows = [line.split() for line in out.splitlines()]
    pairs, groups, following = (row[1:] for row in rows if row[:1] == ["default"])
    assert float(pairs[0]) > 0.9
    assert pairs[1:] == ["1.000", "0.500"]
    assert [*groups[:2], groups[3]] == ["2", "100%", "100%"]
    assert float(groups[2]) > 1.5
    assert following[0] == "1.000"
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert report.count("<table>") == 4
    assert "<svg" in report
    assert "basalt" not in report


def test_evaluate_skips_what_too_little_usage_cannot_show(folder):
    write(folder, "events", HEADER, events()[:2])

    assert run("evaluate", folder)[0].count("Skipped.") == 2


def test_evaluate_names_what_is_missing_or_does_not_apply(folder):
    with pytest.raises(CommandError, match="--protocol does not apply to a folder of events"):
        run("evaluate", folder, "--protocol", "rounds")
    (folder / "resources.csv.gz").unlink()
    with pytest.raises(CommandError, match=r"needs resources\.csv\.gz"):
        run("evaluate", folder)


@pytest.mark.parametrize("seed", range(3))
def test_the_measures_equal_their_definitions(seed):
    random = Random(seed)
    described = {
        id: Description(frozenset([*random.sample("abcdefgh", 2), str(id // 4)])) for id in range(20)
    }
    metadata, groups = (
        Metadata.of(described, np.arange(20)),
        [np.arange(4), np.arange(4, 9), np.arange(9, 15)],
    )
    alike, other = (
        (metadata.vectors @ metadata.vectors.T).toarray(),
        np.random.default_rng(seed).random((20, 20)),
    )

    def pairs(matrix, group=np.arange(20)):  # noqa: B008
        return matrix[np.ix_(group, group)][np.triu_indices(len(group), 1)]

    usual = pairs(alike).mean()
    tests = [ttest_1samp(pairs(alike, group), usual) for group in groups]
    passed = np.mean([test.statistic > 0 and test.pvalue < 0.05 for test in tests])
    lift = sum(len(group) * pairs(alike, group).mean() for group in groups) / 15 / usual
    assert grouping([*groups, np.arange(15, 17)], metadata) == pytest.approx((3, passed, lift, 0.75))
    assert pearson(alike.__getitem__, other.__getitem__, 20) == pytest.approx(
        np.corrcoef(pairs(alike), pairs(other))[0, 1]
    )
    assert math.isnan(grouping([], metadata).lift)


def test_a_day_is_predicted_from_earlier_days_only():
    assert moves.day_by_day(log_of("AB", "AB", "AC"), TUNED).tolist() == [0, 1, 0]


@pytest.mark.long
def test_the_defaults_reach_their_targets_on_wikispeedia(data):
    study = read_study(data / "wikispeedia", print)
    [log], relations = study.logs, Relations.fit(study.logs[0])
    categories = {id: study.descriptions[id].categories for id in relations.resources.tolist()}

    hits = sum(
        bool(own & categories[other])
        for id, own in categories.items()
        for other, _ in relations.used_with(id)[:10]
    )
    groups = grouping(places_of_groups(relations), Metadata.of(study.descriptions, relations.resources))

    assert hits / 10 / len(relations) >= 0.43
    assert groups.lift >= 12
    assert groups.coverage >= 0.95
    assert (moves.after_a_cut(log, cut_of(log), TUNED) > 0).mean() >= 0.63


@pytest.mark.long
def test_the_next_resource_reaches_its_target_on_moodle(data):
    ranks = np.concatenate([moves.day_by_day(log, TUNED) for log in read_study(data / "moodle", print).logs])

    assert (ranks > 0).mean() >= 0.73
