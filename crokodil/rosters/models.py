from django.db import models
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group, User


class Handout(models.Model):
    """One request for cards, by a roster or by a reset. Sent again, it is answered from here."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="handouts")
    teacher = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    request = models.CharField(max_length=64, unique=True, help_text=_("A digest of the form that was sent."))
    new_groups = models.ManyToManyField(Group, related_name="+", blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Cards for {self.group}"


class Issue(models.Model):
    """That a handout set a password. The password itself is not kept."""

    handout = models.ForeignKey(Handout, models.CASCADE, related_name="issues")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    seal = models.CharField(
        max_length=64, help_text=_("A digest of the password’s hash, to notice a change.")
    )

    def __str__(self) -> str:
        return f"Card for {self.user}"


class Listing(models.Model):
    """A roster's row: how to know the person again, and what to take back."""

    class Outcome(models.TextChoices):
        CREATED = "created"
        JOINED = "joined"
        PRESENT = "present"

    handout = models.ForeignKey(Handout, models.CASCADE, related_name="listings")
    user = models.ForeignKey(User, models.CASCADE, related_name="listings")
    outcome = models.CharField(max_length=7, choices=Outcome)
    marks = models.JSONField(
        default=dict, help_text=_("Keyed digests of the name and identifiers in the row.")
    )
    moved_from = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="+")
    moved_to = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.user} in a roster"
