from django.db import models
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.library.models import Activity, Post, Resource


class Event(models.Model):
    """One thing that a person did by hand. Imports record none."""

    class Action(models.TextChoices):
        SEARCH = "search"
        OPEN = "open"
        SAVE = "save"
        TAG = "tag"
        RATE = "rate"

    user = models.ForeignKey(User, models.CASCADE, related_name="events", db_index=False)
    action = models.CharField(max_length=10, choices=Action)
    at = models.DateTimeField(default=timezone.now)
    resource = models.ForeignKey(Resource, models.CASCADE, null=True, blank=True, related_name="+")
    activity = models.ForeignKey(Activity, models.SET_NULL, null=True, blank=True, related_name="+")
    # Whether a save or a tag was private is a matter of its post, whose audience can change.
    post = models.ForeignKey(Post, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField(blank=True, help_text="The search, or the tag.")
    value = models.PositiveIntegerField(
        null=True, blank=True, help_text="The stars, or the number of results."
    )

    class Meta:
        indexes = [models.Index(fields=["user", "at"])]

    def __str__(self) -> str:
        return f"{self.user}: {self.action}"
