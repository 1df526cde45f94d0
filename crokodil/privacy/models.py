from datetime import timedelta

from django.db import models

from crokodil.accounts.models import User
from crokodil.core.jobs import Job


class Erasure(Job):
    """A closed account whose rows and traces are being removed. This row goes last."""

    task = "crokodil.privacy.tasks.erase"
    patience = timedelta(minutes=5)

    user = models.OneToOneField(User, models.SET_NULL, null=True, related_name="+")
    resources = models.JSONField(default=list)  # Those of their posts, noted before the posts go.
    tags = models.JSONField(default=list)
    asked_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"

    def give_up(self) -> None:
        """It is owed, so the hourly clear-out begins it again."""
