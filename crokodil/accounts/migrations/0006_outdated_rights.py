from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Exists, OuterRef


def end_outlived_tokens(apps: Apps, schema_editor: Any) -> None:
    """An admin's reset left a notice, and an entry in the admin site's history. Other changes left no trace."""
    Token, Notice = apps.get_model("authtoken", "Token"), apps.get_model("accounts", "Notice")
    notices = Notice.objects.filter(kind="password", user=OuterRef("user"), at__gt=OuterRef("created"))
    Token.objects.filter(Exists(notices)).delete()
    resets = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="accounts", content_type__model="user", change_message__icontains='"password"'
    )
    for user, at in resets.values_list("object_id", "action_time"):
        Token.objects.filter(user=int(user or 0), created__lt=at).delete()


def unseat_former_teachers(apps: Apps, schema_editor: Any) -> None:
    """They stay as members of a class that has another teacher, and else as its managers."""
    seats = apps.get_model("accounts", "Membership").objects
    former = seats.filter(role="teacher", user__is_teacher=False)
    taught = seats.filter(role="teacher", user__is_teacher=True, group__part_of=None).values("group")
    former.filter(group__part_of__in=taught).delete()
    former.filter(group__in=taught).update(role="member")
    former.update(role="manager")


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_locks_and_bans"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("authtoken", "0004_alter_tokenproxy_options"),
    ]

    operations = [
        migrations.RunPython(end_outlived_tokens, migrations.RunPython.noop),
        migrations.RunPython(unseat_former_teachers, migrations.RunPython.noop),
    ]
