"""A job runs once at a time, whatever its kind."""

import time
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from benchmarks.live_site import wait_for
from crokodil.core import heartbeats, jobs
from crokodil.exchange import imports, tasks
from crokodil.exchange.models import Import
from tests.races import race


@pytest.fixture
def sent(monkeypatch):
    sent = []
    monkeypatch.setattr(tasks.run_import, "delay", sent.append)
    return sent


def queue(owner):
    return imports.queue_import(owner=owner, file=SimpleUploadedFile("a.txt", b"https://e.org/a"))


def kill(job):
    """Leave the row as a worker does that died long ago."""
    long_ago = timezone.now() - timedelta(hours=1)
    Import.objects.filter(pk=job.pk).update(due_at=long_ago, heartbeat_at=long_ago)


def test_an_attempt_that_was_taken_for_dead_can_store_nothing_more(school):
    job = queue(school.ana)
    tasks.run_import(job.pk)
    imports.confirm_import(job, audience="")
    first = Import.claim(job.pk)
    kill(job)
    jobs.resend_overdue()
    second = Import.claim(job.pk)

    with pytest.raises(heartbeats.CalledOffError):
        imports.run(first)
    assert not school.ana.posts.exists()

    imports.run(second)
    assert school.ana.posts.count() == 1


def test_one_persons_jobs_take_turns_and_keep_nobody_else_waiting(
    school, sent, django_capture_on_commit_callbacks
):
    first, second, others = queue(school.ana), queue(school.ana), queue(school.ben)

    def meanwhile(job):
        for _message in range(jobs.MAX_ATTEMPTS + 1):
            tasks.run_import(second.pk)
        tasks.run_import(others.pk)
        assert [each.stage for each in Import.objects.order_by("pk")] == ["reading", "reading", "previewed"]

    with django_capture_on_commit_callbacks(execute=True):
        Import.attempt(first.pk, meanwhile)

    assert sent == [second.pk]
    tasks.run_import(second.pk)
    assert Import.objects.get(pk=second.pk).stage == "previewed"


def test_a_killed_worker_does_not_hold_up_the_persons_next_job(school):
    first, second = queue(school.ana), queue(school.ana)
    Import.claim(first.pk)
    assert Import.claim(second.pk) is None

    kill(first)

    assert Import.claim(second.pk)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("other", ["sweep", "catch_up"])
def test_a_job_that_takes_longer_than_its_patience_is_not_begun_again(school, sent, monkeypatch, other):
    monkeypatch.setattr(heartbeats, "SECONDS", 0.05)
    monkeypatch.setattr(Import, "patience", timedelta(seconds=2))
    job, begun, run = queue(school.ana), [], imports.run

    def slowly(job):
        begun.append(job)
        time.sleep(2.5 if other == "sweep" else 0.5)
        run(job)

    def sweep():
        while Import.objects.get().due_at:
            jobs.resend_overdue()
            tasks.run_import(job.pk)
            time.sleep(0.05)

    def meanwhile():
        wait_for(lambda: begun)
        (sweep if other == "sweep" else jobs.run_unfinished)()
        return Import.objects.get().stage

    monkeypatch.setattr(imports, "run", slowly)

    assert race(lambda: tasks.run_import(job.pk), meanwhile) == [None, "previewed"]
    assert len(begun) == 1


@pytest.mark.django_db(transaction=True)
def test_of_one_persons_jobs_that_arrive_together_one_begins(school, sent):
    first, second = queue(school.ana), queue(school.ana)

    claimed = race(lambda: Import.claim(first.pk), lambda: Import.claim(second.pk))

    assert claimed.count(None) == 1
