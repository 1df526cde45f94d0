import pytest
from django.urls import reverse

from crokodil.accounts.models import Group, User
from crokodil.library.groups import add_part, delete_group
from crokodil.lti.claims import role_of
from crokodil.lti.models import Identity
from tests.lti.conftest import account, klass, refusal, roles
from tests.lti.platform import LTI, ROLES


def test_a_course_becomes_a_class(site):
    teacher, learner = site.teach(), site.launch("lea")

    assert (klass().name, roles()) == ("Biology 7", {"Tina": "teacher", "Lea": "member"})
    assert teacher.url == reverse("class", args=[klass().pk])
    assert learner.url == klass().root.get_absolute_url()
    assert learner.client.get(learner.url).status_code == 200
    assert [account(who).is_teacher for who in ("tina", "lea")] == [True, False]
    assert not account("lea").has_usable_password()


def test_people_are_known_by_their_id_alone(site, school):
    User.objects.filter(pk=school.ana.pk).update(email="ana@example.org")
    browser = school.browser(school.ana)

    site.teach("ana", client=browser, email="ana@example.org", preferred_username="ana")
    site.teach("ana", name="Ana Married"), site.launch("other", name="Ana")

    assert int(browser.session["_auth_user_id"]) == account("ana").pk
    assert len({school.ana, account("ana"), account("other")}) == 3
    assert Identity.objects.count() == 2


@pytest.mark.parametrize("name", [None, "李雷", "<b>\0" + "x" * 400, 5])
def test_any_name_will_do(site, name):
    response = site.teach(name=name, **{LTI + "context": {"id": 7, "title": name}})

    assert response.client.get(response.url).status_code == 200


@pytest.mark.parametrize(
    ("given", "role"),
    [
        ([ROLES + "membership/Instructor#TeachingAssistant"], "teacher"),
        (["Learner", "Instructor"], "teacher"),
        ([ROLES + "institution/person#Instructor", ROLES + "membership#Learner"], "learner"),
        ([ROLES + "membership/Learner#Instructor"], "learner"),
        ([ROLES + "system/person#Administrator", ROLES + "membership#ContentDeveloper", 1], "none"),
        (["https://other.example/membership#Instructor"], "none"),
    ],
)
def test_only_roles_in_the_course_count(given, role):
    assert role_of(given) == role


def test_an_observer_gets_no_account_and_an_early_learner_is_told_to_wait(site):
    assert "not open yet" in refusal(site.launch("lea"))
    site.teach()
    assert "neither" in refusal(site.launch("mum", "Mentor"))
    assert User.objects.count() == 1


def test_a_change_of_role_takes_effect(site):
    site.teach(), site.launch("lea")
    part = add_part(user=account("tina"), whole=klass(), name="Red")

    site.teach("lea")
    assert roles()["Lea"] == part.memberships.get(user=account("lea")).role == "teacher"

    site.launch("lea")
    assert roles()["Lea"] == "member"
    assert not account("lea").is_teacher
    assert not part.memberships.filter(user=account("lea")).exists()

    refusal(site.launch("lea", "Mentor"))
    assert roles() == {"Tina": "teacher"}


def test_the_last_teacher_stays_until_there_is_another(site):
    site.teach(), site.teach(course="8"), site.launch("tina")
    assert roles() == {"Tina": "teacher"}

    site.teach("tom")
    assert roles() == {"Tina": "member", "Tom": "teacher"}
    assert account("tina").is_teacher  # Of the other course.


def test_an_inactive_account_stays_out(site):
    site.teach(), site.launch("lea")
    User.objects.filter(name="Lea").update(is_active=False)

    assert "switched off" in refusal(site.launch("lea"))


@pytest.mark.parametrize(("choice", "is_same"), [({}, True), ({"afresh": ""}, False)])
def test_a_teacher_restores_a_deleted_class_or_begins_again(site, choice, is_same):
    site.teach()
    learner = site.launch("lea").client
    delete_group(user=account("tina"), group=(old := klass()))

    assert "was deleted" in refusal(site.launch("lea"))
    response = site.teach()
    assert "Restore the class" in response.client.get(response.url).text
    assert learner.post(response.url, choice).status_code == 404

    response.client.post(response.url, choice)
    site.teach()
    assert (klass() == old) is is_same
    assert Group.objects.live().count() == 1
    assert site.launch("lea").status_code == 302
