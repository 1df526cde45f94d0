from django.db import models
from django.db.models import Q
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.library.models import Activity, Post, Resource


class Event(models.Model):
    """One thing that a person did by hand, here or in a course whose log was imported.

    Importing links records none.
    """

    class Action(models.TextChoices):
        SEARCH = "search"
        OPEN = "open"
        SAVE = "save"
        TAG = "tag"
        RATE = "rate"
        OTHER = "other"  # In an imported log, what is none of these.

    user = models.ForeignKey(User, models.CASCADE, related_name="events", db_index=False)
    action = models.CharField(max_length=10, choices=Action)
    at = models.DateTimeField(default=timezone.now)
    resource = models.ForeignKey(Resource, models.CASCADE, null=True, blank=True, related_name="+")
    activity = models.ForeignKey(Activity, models.SET_NULL, null=True, blank=True, related_name="+")
    # Whether it was private is a matter of the user's own post, whose audience can change.
    post = models.ForeignKey(Post, models.CASCADE, null=True, blank=True, related_name="+")
    # Never set later: an activity that is moved into a class later brings no events with it.
    group = models.ForeignKey(
        Group, models.SET_NULL, null=True, blank=True, related_name="events", db_index=False
    )
    text = models.TextField(blank=True, help_text="The search, the tag, or a rated article's title.")
    value = models.PositiveIntegerField(
        null=True, blank=True, help_text="The stars, or the number of results."
    )
    query = models.TextField(
        blank=True, default="", db_default="", help_text="The search among whose results the link was."
    )
    is_request = models.BooleanField(
        default=False, db_default=False, help_text="The learner has asked their teachers about this search."
    )
    withdrawn_at = models.DateTimeField(
        null=True, blank=True, help_text="When it was taken out of its class."
    )
    imported_at = models.DateTimeField(null=True, blank=True)
    fingerprint = models.BigIntegerField(null=True, blank=True, help_text="Tells an imported event again.")

    class Meta:
        indexes = [
            models.Index(fields=["user", "at"]),
            models.Index(  # A dashboard reads nothing else of most events.
                fields=["group", "at", "user", "action", "activity", "resource", "post", "value"],
                condition=Q(group__isnull=False),
                name="events_of_a_class",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["group", "fingerprint"], condition=Q(fingerprint__isnull=False), name="imported_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.user}: {self.action}"


class RelationSet(models.Model):
    """The stored relations from one class's events, or from the whole site's."""

    SITE = 0

    # Not a key, so that the row outlives its class until its file has been removed.
    scope = models.PositiveBigIntegerField(unique=True, help_text="The class's id, or 0 for the site.")
    file = models.FileField(blank=True, help_text="Empty if nothing is used enough.")
    source = models.CharField(max_length=100, help_text="Sums of what it was built from.")
    built_at = models.DateTimeField(auto_now=True)
    checked_at = models.DateTimeField(null=True)
    rests_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Relations of class {self.scope}" if self.scope else "Relations of the site"
