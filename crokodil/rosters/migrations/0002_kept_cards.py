from typing import Any

from django.apps.registry import Apps
from django.core import signing
from django.db import migrations
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from crokodil.accounts.browsers import digest_of


def lock_accounts_with_cards(apps: Apps, schema_editor: Any) -> None:
    """A hash does not tell whether a card is still the password, so the next sign-in settles that."""
    User, Issue = apps.get_model("accounts", "User"), apps.get_model("rosters", "Issue")
    holders = User.objects.filter(pk__in=Issue.objects.values("user")).exclude(password__startswith="!")
    holders.update(has_own_password=None)
    owners = apps.get_model("library", "Post").objects.values("owner")
    holders.filter(Q(last_login__isnull=False) | Q(pk__in=owners)).update(locked_at=timezone.now())


def know_signed_in_browsers(apps: Apps, schema_editor: Any) -> None:
    """A browser that is signed in can read the account already, so it may unlock it."""
    User, Browser = apps.get_model("accounts", "User"), apps.get_model("accounts", "Browser")
    salt = "django.contrib.auth.models.AbstractBaseUser.get_session_auth_hash"
    by_hash = {
        (str(pk), salted_hmac(salt, password, algorithm="sha256").hexdigest()): pk
        for pk, password in User.objects.values_list("pk", "password")
    }
    sessions = apps.get_model("sessions", "Session").objects.filter(expire_date__gt=timezone.now())
    known = [
        Browser(user_id=user, digest=digest_of(digest_of(key)), is_known=True)
        for key, data in sessions.values_list("session_key", "session_data").iterator()
        if (user := by_hash.get(_credentials(data)))
    ]
    Browser.objects.bulk_create(known, batch_size=500)


def _credentials(data: str) -> tuple[str, str]:
    """The user's id, and the hash by which Django tells that their password has not changed since."""
    try:
        session = signing.loads(data, salt="django.contrib.sessions.SessionStore")
    except signing.BadSignature:
        return "", ""
    return session.get("_auth_user_id"), session.get("_auth_user_hash")


class Migration(migrations.Migration):
    dependencies = [
        ("rosters", "0001_initial"),
        ("accounts", "0006_outdated_rights"),
        ("library", "0007_withdrawals"),
        ("sessions", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(lock_accounts_with_cards, migrations.RunPython.noop),
        migrations.RunPython(know_signed_in_browsers, migrations.RunPython.noop),
    ]
