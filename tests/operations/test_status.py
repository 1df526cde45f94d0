import shutil
import socket
import subprocess
import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from kombu import Connection

from crokodil.core import jobs
from crokodil.core.celery import app
from crokodil.enrichment.models import Fetch, Upload
from crokodil.exchange.imports import queue_import
from crokodil.feeds.models import Subscription
from crokodil.knowledge.models import ConnectionTest, PackBuild
from crokodil.operations import tasks
from crokodil.operations.models import Heartbeat
from crokodil.operations.status import derived, queues, work
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.exploring import filling
from crokodil.recommendations.exploring.explorations import begin_exploration
from crokodil.recommendations.models import Round
from crokodil.recommendations.tasks import fill_round
from crokodil.teaching import alerts
from crokodil.usage import relations
from tests.school import needs

PAGE = "admin:operations_heartbeat_changelist"


@pytest.fixture
def root(school):
    return school.browser(school.user("root", admin=True))


@pytest.fixture
def failed_round(school):
    school.publish("Secret volcanoes")
    return given_up(begin_exploration(learner=school.ana, topic="secret volcanoes"))


def given_up(job):
    job.enqueue()
    job._row().update(attempts=jobs.MAX_ATTEMPTS)
    assert type(job).claim(job.pk) is None
    job.refresh_from_db()
    return job


def post(browser, **data):
    return browser.post(reverse(PAGE), data, follow=True).text


def kind(name):
    return next(each for each in work.all_work() if each.name == name)


def test_each_permission_opens_its_part(school, failed_round):
    school.ben.is_staff = True
    school.ben.save()
    ben = school.browser(school.ben)
    assert ben.get(reverse(PAGE)).status_code == 403

    school.ben.user_permissions.add(Permission.objects.get(codename="view_heartbeat"))
    assert reverse(PAGE) in ben.get(reverse("admin:index")).text
    assert "1 job has failed" in ben.get(reverse(PAGE)).text
    assert ben.post(reverse(PAGE), {"all": ""}).status_code == 403

    school.ben.user_permissions.add(Permission.objects.get(codename="change_heartbeat"))
    assert "1 job is tried again" in post(ben, all="")


def test_a_failed_round_is_filled_after_a_retry(root, failed_round):
    chosen = f"recommendations.round:{failed_round.pk}"

    assert "1 job is tried again" in post(root, one=chosen)
    assert "already have been" in post(root, one=chosen)
    jobs.run_unfinished(Round)

    failed_round.refresh_from_db()
    assert (failed_round.state, failed_round.failed, failed_round.items.count()) == ("ready", False, 1)


def test_each_kind_is_retried_in_its_own_way_or_says_why_not(school, root, settings):
    upload = given_up(school.upload(school.ana, "secret.txt", b"Secret words on basalt.").upload)
    lost = given_up(school.upload(school.ana, "secret2.txt", b"Other words.").upload)
    lost.file.storage.delete(lost.file.name)
    fetch = given_up(Fetch(post=school.post(school.ana, "Secret"), host="secret.example.org"))
    given_up(queue_import(owner=school.ana, file=SimpleUploadedFile("secret.html", b"x")))
    given_up(ConnectionTest.current())
    given_up(PackBuild(pk=PackBuild.current().pk, dump="dump.xml"))
    subscription = given_up(Subscription(address="https://example.org/feed"))

    page = root.get(reverse(PAGE)).text
    assert "secret" not in page.lower()
    assert all(why in page for why in ("no longer stored", "import is deleted", "not kept", "to be offline"))

    settings.OFFLINE = False
    assert "4 jobs are tried again" in post(root, all="")
    jobs.run_unfinished(Upload)

    assert sum(each.failed for each in work.all_work()) == 3
    assert school.found(school.ana, "basalt") == [str(Upload.objects.get(pk=upload.pk, error="").post)]
    assert PackBuild.current().is_wanted
    assert fetch._row().get().next_at <= timezone.now()
    assert subscription._row().get().next_at <= timezone.now()


def test_only_ticked_jobs_are_retried(school, root, failed_round):
    other = given_up(begin_exploration(learner=school.ben))

    assert "Tick the jobs" in post(root)
    post(root, job=[f"recommendations.round:{other.pk}", "nonsense"])

    assert list(Round.given_up()) == [failed_round]


def test_a_crash_is_named_but_not_quoted(school, root, monkeypatch):
    pending = begin_exploration(learner=school.ana, topic="secret")
    monkeypatch.setattr(filling, "_choose", lambda pending: {}["secret"])
    for _attempt in range(jobs.MAX_ATTEMPTS + 1):
        pending._row().update(claimed=False)
        fill_round.apply([pending.pk], throw=False)

    page = root.get(reverse(PAGE)).text

    assert "KeyError, crokodil/recommendations/exploring/filling.py:" in page
    assert "secret" not in page


def test_every_kind_of_job_is_listed_with_the_age_of_its_oldest(school, monkeypatch):
    begin_exploration(learner=school.ana)
    began = timezone.now()
    for _time in range(8):
        due_at = Round.objects.get().due_at
        monkeypatch.setattr(timezone, "now", lambda due_at=due_at: due_at)
        jobs.resend_overdue()
    begin_exploration(learner=school.ben)

    rounds = kind("Filling a round")

    assert (rounds.pending, len(work.all_work())) == (2, len(jobs.kinds()))
    assert abs(rounds.oldest - began) < timedelta(seconds=5)


@pytest.mark.parametrize(
    ("silent", "waiting", "said"),
    [
        ([], 5, []),
        (["imports"], 5, ["“imports” seems to be down"]),
        (["network"], 5, []),  # Offline, it has no worker.
        (list(queues.PURPOSES), 0, ["scheduler seems to be down"]),
        (list(queues.PURPOSES), 5, ["workers seem to be down"]),
    ],
)
def test_silence_is_explained(db, monkeypatch, silent, waiting, said):
    monkeypatch.setattr(queues, "lengths", lambda: dict.fromkeys(queues.PURPOSES, waiting))
    for name in [*queues.PURPOSES] * 2:
        tasks.heartbeat(name)
    Heartbeat.objects.filter(queue__in=silent).update(answered_at=timezone.now() - timedelta(minutes=2))

    problems = queues.problems(queues.queues())

    assert all(words in problem for words, problem in zip(said, problems, strict=True))


def test_the_scheduler_asks_on_every_queue_in_use():
    entries = [entry for entry in app.conf.beat_schedule.values() if entry["task"] == tasks.heartbeat.name]

    assert {entry["options"]["queue"] for entry in entries} == set(queues.PURPOSES) - {"network"}
    assert all(entry["args"] == (entry["options"]["queue"],) for entry in entries)


def check_counting(connection):
    with connection, connection.SimpleQueue("imports") as queue:
        queue.put("a")
        queue.put("b")
    assert queues.lengths() == dict.fromkeys(queues.PURPOSES, 0) | {"imports": 2}


def test_messages_in_files_are_counted(settings, tmp_path):
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    settings.CELERY_BROKER_URL, settings.CELERY_BROKER_TRANSPORT_OPTIONS = "filesystem://localhost", options
    settings.CELERY_BROKER_TRANSPORT = transport = "crokodil.core.broker:Transport"

    check_counting(Connection(transport=transport, transport_options=options))


@pytest.mark.long
def test_messages_in_redis_are_counted(settings, tmp_path):
    needs(shutil.which("redis-server"), "Redis is not on the PATH.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings.CELERY_BROKER_URL, settings.CELERY_BROKER_TRANSPORT_OPTIONS = f"redis://127.0.0.1:{port}", {}
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as redis:
        try:
            check_counting(Connection(settings.CELERY_BROKER_URL).ensure_connection(max_retries=5))
        finally:
            redis.terminate()
    assert queues.lengths() == {}


def test_a_broker_that_never_answers_does_not_hold_up_the_page(root, settings, monkeypatch, failed_round):
    monkeypatch.setattr(queues, "BROKER_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        settings.CELERY_BROKER_URL = f"redis://127.0.0.1:{mute.getsockname()[1]}"
        started = time.monotonic()
        page = post(root, all="")

    assert time.monotonic() - started < 10
    assert "no background work is being done" in page
    assert "Nothing was retried" in page


def test_the_snapshot_is_described_and_rebuilt_on_request(school, root):
    school.publish()
    snapshots.refresh()
    school.edit(school.publish(), title="Twice")
    before = derived.snapshot()
    assert (before.count, before.waiting, before.size > 0) == (1, 1, True)

    snapshots.refresh()
    assert "A rebuild is waiting" in post(root, rebuild="snapshot")
    snapshots.refresh()

    assert (snapshots.current().generation, derived.snapshot().is_asked_for) == (3, False)


@pytest.mark.parametrize(
    ("name", "regular_work"),
    [("relations", lambda: relations.refresh_sets(relations.due())), ("alerts", alerts.check_due)],
)
def test_relations_and_alerts_are_redone_on_request(school, root, name, regular_work):
    school.klass(school.ana)
    regular_work()
    before = getattr(derived, name)()
    regular_work()
    assert getattr(derived, name)() == before

    post(root, rebuild=name)
    regular_work()

    assert getattr(derived, name)().oldest > before.newest
