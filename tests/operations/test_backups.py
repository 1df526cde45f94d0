import errno
import json
import os
import shutil
import signal
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from pathlib import Path
from threading import Event

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import OperationalError, close_old_connections, connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.accounts.people import create_user
from crokodil.core.jobs import resend_overdue, run_unfinished
from crokodil.core.outages import Outage, outage_behind
from crokodil.enrichment.models import Upload
from crokodil.knowledge.tools import Tools
from crokodil.library.groups import delete_group
from crokodil.library.models import Activity, Post
from crokodil.operations.backups import archive, automatic, dumping, files, loading, sequences, values
from crokodil.operations.backups.schema import fields_of
from crokodil.operations.backups.upgrading import standing_in
from crokodil.privacy.closing import close_account
from crokodil.privacy.models import Erasure
from crokodil.recommendations.corpus import snapshots
from crokodil.recommendations.models import Snapshot, Tuning
from scripts import sample_site
from tests.operations.sites import RELEASES, all_rows, manifest_of, members, rewrite, run, tables, unpack
from tests.races import race
from tests.school import CAPTIONS

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    """The data folder. Stored files are in memory, where no path leads."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    settings.KNOWLEDGE_DIR = settings.DATA_DIR / "knowledge"
    (settings.DATA_DIR / "secret_key").write_text(settings.SECRET_KEY)
    in_memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": in_memory}
    return settings.DATA_DIR


@pytest.fixture
def backup(school, tmp_path):
    school.publish("Basalt")
    school.upload(school.ana, "talk.srt", CAPTIONS)
    run("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def stored():
    folders = default_storage.listdir("")[0]
    names = [f"{folder}/{name}" for folder in folders for name in default_storage.listdir(folder)[1]]
    return {name: default_storage.open(name).read() for name in names}


def empty_the_site(folder):
    call_command("flush", interactive=False)
    files.discard(stored())
    shutil.rmtree(folder / "knowledge", ignore_errors=True)
    (folder / "secret_key").write_text("another")


@contextmanager
def refused(cause, folder):
    """In one line, and with nothing changed."""

    def everything():
        return all_rows(), stored(), {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = everything()
    with pytest.raises(CommandError, match=cause) as raised:
        yield
    assert "\n" not in str(raised.value)
    assert everything() == before


def disk_full(*_arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.long
def test_every_row_and_file_comes_back_with_the_pack_and_the_key(folder, tmp_path, settings):
    sample_site.fill()
    Tuning.objects.update(learned=models.Value(None, models.JSONField()))
    before = all_rows(), stored(), Tools().pack.version
    last_activity = sequences.last_id(Activity)

    run("backup", tmp_path / "site.zip")
    empty_the_site(folder)
    ContentType.objects.all().delete()  # So that they get other ids.
    ContentType.objects.clear_cache()
    cached = ContentType.objects.get_for_model(User)
    run("restore", tmp_path / "site.zip")

    assert (all_rows(), stored(), Tools().pack.version) == before
    assert Tuning.objects.filter(learned__isnull=False).exists()
    assert LogEntry.objects.get().content_type_id == cached.pk
    assert User.objects.get(username="cy").has_perms(["curation.view_report", "operations.view_heartbeat"])
    assert Activity.objects.create(name="Next", owner=create_user("new")).pk > last_activity
    assert (folder / "secret_key").read_text() == settings.SECRET_KEY
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "site.zip", folder / "secret_key")} == {0o600}
    assert not automatic.folder().exists()

    if connection.vendor == "postgresql":
        unpack(RELEASES[-1], folder, settings)
        with standing_in(folder / "crokodil.sqlite3"):
            run("migrate")
            run("restore", tmp_path / "site.zip", "--replace")
            differing = {name for name, rows in all_rows().items() if rows != before[0][name]}
            assert differing == {"recommendations_snapshot"}  # It has a new id.


def test_every_kind_of_field_has_a_form_in_a_backup():
    assert {values.decoder(field) for model in tables().values() for field in fields_of(model)} > {None}
    with pytest.raises(TypeError, match="DurationField"):
        values.decoder(models.DurationField())


def test_a_site_with_data_is_replaced_only_on_request_and_can_be_brought_back(school, backup, folder):
    earlier = stored()
    later = school.publish("Obsidian")
    school.upload(school.ben, "notes.txt", b"Glassy.")
    [damaged] = earlier
    with refused("--replace", folder):
        run("restore", backup)
    with default_storage.open(damaged, "wb") as file:
        file.write(b"?" * len(CAPTIONS))

    printed = run("restore", backup, "--replace")

    assert (school.found(school.ana, "basalt"), school.found(school.ana, "obsidian")) == (["Basalt"], [])
    assert stored() == earlier
    assert school.publish("Gabbro").pk > later.pk
    [safety] = automatic.folder().iterdir()
    assert str(safety) in printed
    run("restore", safety, "--replace")
    assert school.found(school.ana, "obsidian") == ["Obsidian"]
    assert b"Glassy." in stored().values()


@pytest.mark.parametrize("meanwhile", ["only closed", "erased", "database lost", "moved"])
def test_a_restore_erases_again_whoever_was_erased_since(school, backup, folder, tmp_path, meanwhile):
    close_account(school.ana)
    if meanwhile != "only closed":
        run_unfinished(Erasure)
    if meanwhile == "database lost":
        call_command("flush", interactive=False)
    elif meanwhile == "moved":
        run("backup", tmp_path / "moving.zip")
        empty_the_site(folder)
        run("restore", tmp_path / "moving.zip")

    assert "erased again: 1" in run("restore", backup, "--replace")

    assert not User.objects.filter(pk=school.ana.pk).exists()
    assert [str(post) for post in Post.objects.all()] == ["Basalt"]
    assert CAPTIONS not in stored().values()
    assert school.team.memberships.get().user == school.ben


def test_the_record_of_an_erasure_is_empty_and_spares_another_account_with_that_id(school, tmp_path):
    pk = school.cy.pk
    close_account(school.cy)
    run_unfinished(Erasure)
    User.objects.create(pk=pk, username="cy")
    run("backup", tmp_path / "site.zip")

    assert "erased again" not in run("restore", tmp_path / "site.zip", "--replace")

    assert User.objects.get(pk=pk).is_active
    assert [content for name, content in stored().items() if name.startswith("erased/")] == [b""]


def test_the_only_admin_and_teacher_of_a_backup_is_erased_again_too(school, tmp_path):
    group = school.klass(school.ana, teacher=school.user("tess", teacher=True, admin=True))
    run("backup", tmp_path / "site.zip")
    school.user("root", admin=True)
    delete_group(user=school.tess, group=group)
    close_account(school.tess)

    printed = run("restore", tmp_path / "site.zip", "--replace")

    assert not User.objects.named("tess").exists()
    assert "no admin" in printed
    assert "“9b” has lost its last teacher" in printed


@pytest.mark.parametrize("in_a_transaction", [False, True])
def test_work_that_began_before_a_restore_cannot_write_after_it(school, backup, in_a_transaction):
    has_read, is_restored = Event(), Event()

    def rename():
        with transaction.atomic() if in_a_transaction else nullcontext():
            User.objects.filter(pk=school.ana.pk).update(name="Anna")

    def request():
        assert User.objects.exists()
        has_read.set()
        is_restored.wait(120)
        with pytest.raises(OperationalError) as raised:
            rename()
        close_old_connections()  # As between two requests.
        name = User.objects.get(pk=school.ana.pk).name
        rename()
        return outage_behind(raised.value), name

    def restore():
        has_read.wait(120)
        try:
            run("restore", backup, "--replace")
        finally:
            is_restored.set()

    assert race(request, restore)[0] == (Outage.UNREACHABLE, "Ana")
    close_old_connections()
    assert User.objects.get(pk=school.ana.pk).name == "Anna"


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_a_rebuild_that_began_before_a_restore_does_not_count(school, tmp_path, monkeypatch, has_snapshot):
    basalt = school.publish("Basalt")
    if has_snapshot:
        snapshots.rebuild()
    run("backup", tmp_path / "site.zip")
    school.edit(basalt, audience="private")
    school.publish("Obsidian")
    fit = snapshots.Model.of_parts

    def fit_and_restore(parts):
        model = fit(parts)
        run("restore", tmp_path / "site.zip", "--replace")
        return model

    with monkeypatch.context() as patch:
        patch.setattr(snapshots.Model, "of_parts", fit_and_restore)
        snapshots.rebuild()
    snapshots.refresh()

    assert list(snapshots.load(snapshots.current().file.name).corpus.base.ids) == [basalt.pk]


def _flip_a_byte(backup):
    rewrite(backup)
    backup.write_bytes(backup.read_bytes().replace(b"Hot rock", b"Hot sock"))


def _with_posts(backup, change):
    name = "tables/library_post.jsonl"
    rewrite(backup, {name: change(members(backup)[name])})


def _without_users(backup):
    stated = manifest_of(backup)["tables"]
    stated["accounts_user"]["rows"] = 0
    rewrite(backup, {"tables/accounts_user.jsonl": b""}, tables=stated)


SPOILED = [
    ("not a CROKODIL backup", lambda file: file.write_text("Dear diary")),
    ("not a CROKODIL backup", lambda file: rewrite(file, {"manifest.json": '{"name": "An extension"}'})),
    ("cut short", lambda file: file.write_bytes(file.read_bytes()[:-200])),
    ("No such file", Path.unlink),
    ("cannot be read", _flip_a_byte),
    ("is missing", lambda file: rewrite(file, {"tables/library_post.jsonl": None})),
    ("no valid 'files'", lambda file: rewrite(file, files=[1])),
    ("out of its folder", lambda file: rewrite(file, {"files/../../x": b""}, files=["../../x"])),
    ("out of its folder", lambda file: rewrite(file, {"knowledge//tmp/x": b""}, pack=["/tmp/x"])),
    ("newer version", lambda file: rewrite(file, format_version=2, tables=None)),
    ("newer version", lambda file: rewrite(file, version="999.0.0")),
    ("newer version", lambda file: rewrite(file, migrations=["library.9999_later"])),
    ("has gaps", lambda file: rewrite(file, migrations=["library.0002_search_index"])),
    ("not as its migrations", lambda file: rewrite(file, tables={})),
    ("has 1 rows, not 2", lambda file: _with_posts(file, lambda rows: rows.splitlines()[0])),
    ("does not fit", lambda file: _with_posts(file, lambda rows: rows.replace(b"+00:00", b" or so"))),
    ("did not take", lambda file: _with_posts(file, lambda rows: rows.splitlines(True)[0] * 2)),
    ("damaged.*foreign key", _without_users),
]


@pytest.mark.long
def test_a_damaged_foreign_or_newer_file_changes_nothing(school, backup, folder, tmp_path):
    school.publish("Obsidian")
    (folder / "secret_key").write_text("another")
    files.discard(stored())

    for cause, spoil in SPOILED:
        spoil(spoiled := Path(shutil.copy(backup, tmp_path / "spoiled.zip")))
        with refused(cause, folder):
            run("restore", spoiled, "--replace")

    assert school.found(school.ana, "obsidian") == ["Obsidian"]


def test_a_restore_that_is_told_to_stop_changes_nothing(backup, folder, monkeypatch):
    empty_the_site(folder)
    load = loading.load
    monkeypatch.setattr(loading, "load", lambda *given: (load(*given), signal.raise_signal(signal.SIGTERM)))

    with refused("Interrupted", folder):
        run("restore", backup)


def test_an_account_that_is_made_during_a_restore_is_not_replaced(backup, folder, monkeypatch):
    empty_the_site(folder)
    store = files._store
    monkeypatch.setattr(files, "_store", lambda *given: (store(*given), create_user("first")))

    with pytest.raises(CommandError, match="meanwhile"):
        run("restore", backup)

    assert (User.objects.get().username, stored()) == ("first", {})


def test_a_backup_takes_the_place_of_a_backup_and_of_nothing_else(school, backup, folder, monkeypatch):
    (essay := folder / "essay.txt").write_text("Three weeks of work")
    for cause, place in [("not a backup", essay), ("is a folder", folder), ("no folder", folder / "a" / "b")]:
        with refused(cause, folder):
            run("backup", place)
    backup = backup.rename(folder / "site.zip")
    school.publish("Obsidian")

    with monkeypatch.context() as patch, refused("was not written: No space left", folder):
        patch.setattr(os, "fsync", disk_full)
        run("backup", backup)
    run("backup", backup)

    assert manifest_of(backup)["tables"]["library_post"]["rows"] == 3


def test_a_lost_file_is_told_of_and_a_lost_snapshot_is_rebuilt(school, backup, folder):
    snapshots.rebuild()
    default_storage.delete(lost := Snapshot.objects.get().file.name)
    default_storage.save("uploads/orphan", ContentFile(b"Of somebody who was erased."))

    with pytest.raises(CommandError, match=f"was written, but lacks .*{lost}") as raised:
        run("backup", backup)
    assert raised.value.returncode == 3
    empty_the_site(folder)
    assert "already missing" in run("restore", backup)
    snapshots.refresh()

    assert manifest_of(backup)["files"] == [Upload.objects.get().file.name]
    assert snapshots.load(snapshots.current().file.name) is not None


def test_a_backup_that_holds_a_lost_file_is_not_written_over(backup):
    default_storage.delete(Upload.objects.get().file.name)

    for _night in range(2):
        with pytest.raises(CommandError, match="lacks"):
            run("backup", backup)

    [earlier] = backup.parent.glob("site-until-*.zip")
    assert (CAPTIONS in members(earlier).values(), CAPTIONS in members(backup).values()) == (True, False)
    run("restore", earlier, "--replace")
    assert CAPTIONS in stored().values()


def test_a_backup_clears_away_the_drafts_of_killed_ones_and_nothing_else(backup, monkeypatch):
    folder = backup.parent
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (folder / "site.zip.k1ll_ed0.part").touch()
    (folder / "monday.zip.k1ll_ed0.part").write_bytes(backup.read_bytes()[:500])
    (download := folder / "film.zip.a1b2c3d4.part").write_bytes(b"PK\x03\x04" + bytes(100))

    with archive.writing(backup.with_name("slow.zip")) as slow:
        slow.writestr("tables/accounts_user.jsonl", os.urandom(50_000))
        run("backup", backup)

    assert list(folder.glob("*.part")) == [download]
    assert {path.stat().st_mode & 0o777 for path in (backup, folder / "slow.zip")} == {0o600}


def test_a_file_that_a_job_replaces_during_a_backup_is_followed(school, backup, monkeypatch):
    referred_to, old = files.referred_to, Upload.objects.get().file.name
    new = default_storage.save("uploads/new", ContentFile(CAPTIONS))
    Upload.objects.update(file=new)
    default_storage.delete(old)
    moments = iter([lambda schema: {old}, referred_to])
    monkeypatch.setattr(files, "referred_to", lambda schema: next(moments)(schema))

    run("backup", backup)

    assert (manifest_of(backup)["files"], manifest_of(backup)["missing_files"]) == ([new], [])


def test_a_job_that_a_worker_was_at_goes_on_with_the_next_sweep(school, backup, folder):
    Upload.claim(Upload.objects.get().pk)
    run("backup", backup)
    empty_the_site(folder)
    run("restore", backup)

    assert school.found(school.ana, "cools") == []
    resend_overdue()
    assert not Upload.objects.get().claimed
    assert run_unfinished() == 1
    assert school.found(school.ana, "cools") == ["talk"]


def test_a_key_from_the_environment_stays_out_and_is_asked_for(backup, folder, settings, monkeypatch):
    assert "SECRET_KEY" not in run("restore", backup, "--replace")
    settings.SECRET_KEY = "set in the environment"
    monkeypatch.setenv("CROKODIL_SECRET_KEY", settings.SECRET_KEY)
    assert "Unset CROKODIL_SECRET_KEY" in run("restore", backup, "--replace")

    assert "not in the backup" in run("backup", backup)
    assert "secret_key" not in members(backup)
    assert settings.SECRET_KEY not in json.dumps(manifest_of(backup))
    settings.SECRET_KEY = "a third"
    assert "Set CROKODIL_SECRET_KEY" in run("restore", backup, "--replace")


def test_commands_refuse_a_database_from_a_newer_version(backup, folder):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("library", "9999_later")
    try:
        for command in (
            ["migrate"],
            ["serve", "--port=0"],
            ["catch_up"],
            ["backup", backup],
            ["restore", backup],
        ):
            with pytest.raises(CommandError, match=r"newer version .*library\.9999_later"):
                run(*command)
    finally:
        recorder.record_unapplied("library", "9999_later")


def test_automatic_backups_expire_and_others_stay(backup, folder, monkeypatch):
    automatic.remove_expired()
    with monkeypatch.context() as patch:
        long_ago = timezone.now() - automatic.KEPT_FOR - timedelta(minutes=1)
        patch.setattr(timezone, "now", lambda: long_ago)
        old = automatic.keep("upgrade", print)
    shutil.copy(old, f"{old}.x1_y.part")
    (scratch := folder / f"{automatic.SCRATCH}killed").mkdir()
    os.utime(scratch, (long_ago.timestamp(),) * 2)
    kept = {automatic.keep("restore", print), backup.rename(automatic.folder() / "before-the-exam.zip")}

    automatic.remove_expired()

    assert set(automatic.folder().iterdir()) == kept
    assert not scratch.exists()


@pytest.mark.long
def test_an_embedded_site_is_backed_up_before_it_migrates_or_does_not_migrate(folder, settings, monkeypatch):
    unpack(RELEASES[0], folder, settings)
    with standing_in(folder / "crokodil.sqlite3"):
        run("migrate", "sessions", "zero")
        applied, posts = set(MigrationRecorder(connection).applied_migrations()), Post.objects.count()
        run("migrate", "--plan")
        with monkeypatch.context() as patch:
            patch.setattr(dumping, "dump", disk_full)
            with pytest.raises(CommandError, match=r"Nothing was migrated.*space"):
                run("migrate")
        assert set(MigrationRecorder(connection).applied_migrations()) == applied
        assert not list(automatic.folder().iterdir())

        assert "Backing up" in run("migrate")
        assert "Backing up" not in run("migrate", "--verbosity=0")

    [kept] = automatic.folder().iterdir()
    assert manifest_of(kept)["migrations"] == [".".join(key) for key in sorted(applied)]
    assert "from an earlier version" in run("restore", kept)
    assert Post.objects.count() == posts > 0


@pytest.mark.long
def test_a_site_on_either_database_is_backed_up_before_it_migrates_even_if_it_has_lost_a_file(backup):
    default_storage.delete(lost := Upload.objects.get().file.name)
    run("migrate", "sessions", "zero")

    assert f"{lost} is missing" in run("migrate")

    [kept] = automatic.folder().iterdir()
    assert manifest_of(kept)["tables"]["library_post"]["rows"] == 2
    assert "django_session" in set(connection.introspection.table_names()) - set(manifest_of(kept)["tables"])


def test_a_folder_without_a_site_is_not_backed_up_over_a_real_backup(backup, folder):
    with standing_in(folder / "crokodil.sqlite3"), pytest.raises(CommandError, match="no site"):
        run("backup", backup)
