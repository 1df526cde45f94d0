"""The accounts of a 0.1.0 site, after the upgrade."""

from datetime import timedelta

import pytest
from django.conf import settings as site_settings
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client
from django.utils import timezone
from rest_framework.authtoken.models import Token

from crokodil.accounts.models import Membership, User
from crokodil.operations.backups.upgrading import standing_in
from tests.operations.sites import RELEASES, run, unpack
from tests.people.browsing import PASSWORD, choose, sign_in, signed_in_as

pytestmark = [pytest.mark.long, pytest.mark.django_db(transaction=True)]

CARD = "bademotuza2345"


@pytest.fixture
def old(tmp_path, settings):
    """The stored site is the database, and this gives its models."""
    settings.DATA_DIR = tmp_path
    unpack(RELEASES[0], tmp_path, settings)
    with standing_in(tmp_path / "crokodil.sqlite3"):
        loader = MigrationLoader(connection)
        yield loader.project_state(list(loader.applied_migrations)).apps.get_model


def upgrade():
    run("migrate", "--verbosity=0")


def add(old, username, password=PASSWORD, **fields):
    return old("accounts.User").objects.create(username=username, password=make_password(password), **fields)


def signed_in_browser(user):
    session, browser = SessionStore(), Client()
    session["_auth_user_id"] = str(user.pk)
    session["_auth_user_backend"] = site_settings.AUTHENTICATION_BACKENDS[0]
    session["_auth_user_hash"] = User(password=user.password).get_session_auth_hash()
    session.save()
    browser.cookies[site_settings.SESSION_COOKIE_NAME] = session.session_key
    return browser


def test_usernames_that_differ_only_in_case_both_keep_their_accounts(old):
    twins = [add(old, "Özlem", "the first one's"), add(old, "özlem", "the second one's")]

    upgrade()

    found = [signed_in_as("Özlem", "the first one's"), signed_in_as("özlem", "the second one's")]
    assert [user.pk for user in found] == [user.pk for user in twins]
    assert signed_in_as("ÖZLEM", "the first one's") == found[0]
    assert signed_in_as("Özlem", "the second one's") is None
    for user in found:
        user.full_clean()
        user.save()


def test_a_kept_card_opens_nothing_and_an_own_password_works_as_before(old):
    handout, now = old("rosters.Handout").objects.get(), timezone.now()
    eva, finn = add(old, "eva", CARD, last_login=now), add(old, "finn", last_login=now)
    for user in (eva, finn):
        handout.issues.create(user=user, number=user.pk)
    phone = signed_in_browser(eva)
    teachers = signed_in_browser(User(pk=eva.pk, password=make_password("an earlier card")))
    upgrade()

    finns = Client()
    sign_in(teachers, "eva", CARD)
    assert "Your own things are locked" in choose(teachers, "the teacher's").text
    assert "Hello, finn" in sign_in(finns, "finn", PASSWORD).text

    phone.get("/")
    sign_in(phone, "eva", "the teacher's")
    assert "Your account is unlocked" in choose(phone, PASSWORD).text


def test_tokens_that_outlived_a_reset_and_roles_of_unticked_teachers_end(old):
    tokens, notices, history = old("authtoken.Token"), old("accounts.Notice"), old("admin.LogEntry")
    users = {name: add(old, name) for name in ("told", "logged", "renewed")}
    tess, hour = old("accounts.User").objects.get(username="tess"), timedelta(hours=1)
    for name, user in users.items():
        tokens.objects.create(user=user, key=name)
    notices.objects.create(user=users["told"], actor=tess, kind="password")
    notices.objects.create(user=users["renewed"], actor=tess, kind="password", at=timezone.now() - hour)
    history.objects.create(
        user=tess,
        content_type=old("contenttypes.ContentType").objects.get(app_label="accounts", model="user"),
        object_id=users["logged"].pk,
        action_flag=2,
        change_message='[{"changed": {"fields": ["password"]}}]',
    )
    former, group = add(old, "former"), old("accounts.Group").objects.create(name="Alone")
    for each in (group, tess.memberships.filter(role="teacher", group__part_of=None).first().group):
        each.memberships.create(user=former, role="teacher")

    upgrade()

    assert set(Token.objects.values_list("user__username", flat=True)) == {"ana", "renewed"}
    roles = Membership.objects.order_by("pk").values_list("role", flat=True)
    assert list(roles.filter(user=former.pk)) == ["manager", "member"]
    assert set(roles.filter(user=tess.pk)) == {"teacher"}
