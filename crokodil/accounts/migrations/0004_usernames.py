from collections import Counter
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models

from crokodil.accounts.usernames import FoldedUsernameField, fold


def fold_usernames(apps: Apps, schema_editor: Any) -> None:
    """Accounts whose usernames differ only in case all stay, told apart by a number."""
    User = apps.get_model("accounts", "User")
    users, seen = list(User.objects.order_by("pk").only("username")), Counter[str]()
    for user in users:
        user.folded_username = fold(user.username)
        user.twin_number = seen[user.folded_username]
        seen[user.folded_username] += 1
    User.objects.bulk_update(users, ["folded_username", "twin_number"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_school")]

    operations = [
        migrations.RemoveConstraint("user", "username_unique_in_any_case"),
        migrations.AddField("user", "folded_username", FoldedUsernameField(default="", editable=False)),
        migrations.AddField("user", "twin_number", models.PositiveSmallIntegerField(default=0, editable=False)),
        migrations.RunPython(fold_usernames, migrations.RunPython.noop),
        migrations.AddConstraint(
            "user",
            models.UniqueConstraint(fields=("folded_username", "twin_number"), name="one_account_per_username"),
        ),
    ]
