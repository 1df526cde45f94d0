import csv
import io

import pytest
from django.contrib.auth.hashers import get_hasher
from django.core import serializers
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management import CommandError, call_command
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.rosters.enrolling import enrol
from crokodil.rosters.models import Handout, Issue, Listing
from crokodil.rosters.reader import read_text
from crokodil.rosters.undoing import undo, undoable


@pytest.fixture
def group(school):
    return school.klass()


@pytest.fixture
def add(school, group):
    teacher = school.tess
    return lambda text, into=group, **more: enrol(teacher=teacher, group=into, roster=read_text(text), **more)


def usernames(group):
    return sorted(group.learners().values_list("username", flat=True))


def seats(group):
    return {part.name: usernames(part) for part in group.parts.all()}


def use(username):
    User.objects.filter(username=username).update(last_login=timezone.now())


def test_a_longer_roster_adds_only_the_new_and_changes_no_password(add, group):
    first = add("Eva Berg\nFinn Ito\nEva Berg")
    User.objects.filter(username="finn.ito").update(name="Finny")

    second = add("Ada Li\nEva Berg\nFinn Ito\nEva Berg")

    assert usernames(group) == ["ada.li", "eva.berg", "eva.berg2", "finn.ito"]
    assert [card.user.name for card in second.cards.valid] == ["Ada Li"]
    assert second.summary() == "1 account was made. 3 were in the class already."
    for user, password in first.cards.valid:
        user.refresh_from_db()
        assert user.check_password(password)
        assert user.created_for == group


def test_an_identifier_tells_namesakes_apart_and_survives_a_corrected_name(add, group):
    add("Name,Email\nEva Berg,eva@e.org\nFin Ito,finn@e.org")

    done = add("Name,Email,Group\nEva Berg,other@e.org,A\nEva Berg,eva@e.org,B\nFinn Ito,finn@e.org,b")

    assert seats(group) == {"A": ["eva.berg2"], "B": ["eva.berg", "fin.ito"]}
    assert "more than one Eva Berg" in done.remarks[0]
    assert "Finn Ito was taken to be Fin Ito" in done.remarks[1]


def test_nothing_stored_holds_an_address_or_a_password(add):
    [card] = add("Name,Email,Password\nEva Berg,eva@example.org,Hunter22").cards.valid

    rows = [row for model in (User, Handout, Issue, Listing) for row in model.objects.all()]
    stored = serializers.serialize("json", rows)

    assert "Eva Berg" in stored
    assert not any(secret in stored for secret in ("example.org", "Hunter22", card.password))
    assert not card.user.check_password("Hunter22")


def test_a_strangers_username_neither_joins_nor_shows_them(add, school, group):
    User.objects.filter(pk=school.cy.pk).update(name="Cy Secret")

    for _again in range(2):
        done = add("Username,Name\nDEE,Dee\ncy,Cy Young\nfree,Eva Berg")
        assert "Secret" not in str(done.remarks)

    assert usernames(group) == ["cy.young", "dee2", "free"]


def test_only_the_same_person_from_a_class_of_the_same_teacher_joins(add, school, group):
    add("Username,Name\neva,Eva Berg\nfinn,Finn Ito\n,Gus Roy", into=school.klass(name="9a"))
    other = school.user("otto", teacher=True)
    enrol(teacher=other, group=school.klass(teacher=other), roster=read_text("Username,Name\nida,Ida Fox"))

    done = add("Username,Name\neva,Eva Berg\nfinn,Finn Other\n,Gus Roy\nida,Ida Fox")

    assert usernames(group) == ["eva", "finn.other", "gus.roy2", "ida.fox"]
    assert len(done.cards.valid) == 3
    assert User.objects.get(username="eva").created_for.name == "9a"


def test_members_and_teachers_get_no_second_account(add, school):
    group = school.klass(school.ana)

    done = add("Tess\nAna\nEva Berg")

    assert usernames(group) == ["ana", "eva.berg"]
    assert done.remarks == ["Row 1: Tess teaches this class, and was left out."]


def test_a_used_account_that_left_is_not_fetched_back(add, group):
    add("Eva Berg\nFinn Ito")
    use("eva.berg")
    group.memberships.filter(role="member").delete()

    done = add("Eva Berg\nFinn Ito")

    assert usernames(group) == ["finn.ito"]
    assert "Eva Berg has left" in done.remarks[0]


def test_every_script_gives_a_valid_account(add):
    cards = add("Name\n李伟\n李伟\nمحمد علي\nप्रिया शर्मा\n김민준\nสมชาย ใจดี\n=SUM(A1)").cards.valid

    assert len({card.user.username for card in cards}) == 7
    for card in cards:
        card.user.full_clean()


def test_a_cheap_hash_is_replaced_at_the_first_sign_in(add, settings, monkeypatch):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    monkeypatch.setattr(get_hasher(), "iterations", 30_000)
    [(user, password)] = add("Eva Berg").cards.valid
    assert "$20000$" in user.password

    assert user.check_password(password)
    assert "$30000$" in User.objects.get(pk=user.pk).password


def test_a_refusal_midway_leaves_nothing(add, group, monkeypatch):
    monkeypatch.setattr("crokodil.rosters.enrolling.MAX_GROUPS", 1)

    with pytest.raises(ValidationError, match="groups"):
        add("Name,Group\nEva Berg,A\nFinn Ito,B")

    assert not group.accounts.exists()
    assert not seats(group)


def test_only_the_classs_teacher_may_add_or_undo(add, school, group):
    handout = add("Eva Berg").handout

    with pytest.raises(PermissionDenied):
        enrol(teacher=school.ana, group=group, roster=read_text("Finn Ito"))
    with pytest.raises(PermissionDenied):
        undo(teacher=school.ana, handout=handout)


def test_undoing_restores_the_class_but_for_used_accounts(add, school, group):
    add("Username,Name\nida,Ida Fox", into=school.klass(name="9a"))
    add("Name,Group\nEva Berg,A")
    wrong = add("Name,Username,Group\nEva Berg,,B\nFinn Ito,,B\nGus Roy,,C\nIda Fox,ida,B").handout
    assert wrong in undoable(group)
    use("gus.roy")

    assert undo(teacher=school.tess, handout=wrong) == (2, 1)

    assert seats(group) == {"A": ["eva.berg"], "C": ["gus.roy"]}
    assert usernames(group) == ["eva.berg", "gus.roy"]
    assert User.objects.named("ida").exists()
    assert not User.objects.named("finn.ito").exists()


def test_undoing_spares_whom_a_later_roster_lists(add, school, group):
    wrong, right = add("Eva Berg\nFinn Ito").handout, add("Eva Berg").handout

    undo(teacher=school.tess, handout=wrong)
    assert usernames(group) == ["eva.berg"]

    undo(teacher=school.tess, handout=right)
    assert not group.accounts.exists()


def run(tmp_path, text, teacher="tess"):
    file, out, err = tmp_path / "roster.csv", io.StringIO(), io.StringIO()
    file.write_text(text, encoding="utf-8")
    call_command("import_roster", file, "--class=10a", f"--teacher={teacher}", stdout=out, stderr=err)
    return list(csv.DictReader(io.StringIO(out.getvalue().removeprefix("\ufeff")))), err.getvalue()


def test_the_command_makes_the_class_and_prints_working_passwords_once(group, tmp_path):
    rows, summary = run(tmp_path, "Name\nEva Berg\n=Finn")

    assert [row["name"] for row in rows] == ["Eva Berg", "'=Finn"]
    assert all(User.objects.get(username=row["username"]).check_password(row["password"]) for row in rows)
    assert summary == "10a: 2 accounts were made.\n"
    assert run(tmp_path, "Name\nEva Berg\n=Finn") == ([], "10a: 2 were in the class already.\n")


@pytest.mark.parametrize(
    ("text", "teacher", "said"),
    [
        ("Eva Berg", "ana", "not a teacher"),
        ("Eva Berg", "nobody", "Nobody has"),
        ("Name", "tess", "no learners"),
    ],
)
def test_a_failed_command_changes_nothing(group, tmp_path, text, teacher, said):
    with pytest.raises(CommandError, match=said):
        run(tmp_path, text, teacher)

    assert not Group.objects.filter(name="10a").exists()
    assert not User.objects.named("eva.berg").exists()


def test_moodles_own_sample_has_three_people(group, tmp_path, data):
    rows, _summary = run(tmp_path, (data / "exports" / "moodle_users.csv").read_text())

    assert [row["username"] for row in rows] == ["student1", "student2", "student3"]
