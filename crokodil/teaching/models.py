from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group, Membership, User
from crokodil.library.models import Activity, Post, Resource


class Goal(models.Model):
    """What a class is to achieve in an activity. A tree that two classes share has goals for each."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="goals", db_index=False)
    activity = models.ForeignKey(Activity, models.CASCADE, related_name="goals")
    statement = models.CharField(_("goal"), max_length=500, blank=True)
    due_on = models.DateField(_("due date"), null=True, blank=True)
    links_each = models.PositiveSmallIntegerField(
        _("links to file, for each learner"), null=True, blank=True, validators=[MinValueValidator(1)]
    )
    target = models.ForeignKey(Resource, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "activity"], name="one_goal_per_activity")]

    def __str__(self) -> str:
        return f"{self.activity} in {self.group}"

    @property
    def is_overdue(self) -> bool:
        return bool(self.due_on and self.due_on < timezone.localdate() and not self.activity.done)


class Comment(models.Model):
    """A teacher's word on a post, or its owner's answer."""

    MAX_LENGTH = 2000

    post = models.ForeignKey(Post, models.CASCADE, related_name="comments")
    group = models.ForeignKey(Group, models.CASCADE, related_name="+")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    text = models.TextField(max_length=MAX_LENGTH)
    for_class = models.BooleanField(default=False, help_text=_("Else for the post's owner and the teachers."))
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.author} on {self.post}"


class Holiday(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, related_name="holidays")
    first_day = models.DateField(_("first day"))
    last_day = models.DateField(_("last day"))

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(first_day__lte=F("last_day")),
                name="holiday_ends_after_it_begins",
                violation_error_message=_("The last day is before the first."),
            )
        ]

    def __str__(self) -> str:
        return f"{self.first_day} to {self.last_day}"


class Watch(models.Model):
    """How a class is checked for alerts."""

    group = models.OneToOneField(Group, models.CASCADE, related_name="watch")
    alerts_per_day = models.PositiveSmallIntegerField(
        _("new alerts a day, at most"), default=8, null=True, blank=True, help_text=_("Empty is no limit.")
    )
    checked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name_plural = _("watches")

    def __str__(self) -> str:
        return str(self.group)


class Alert(models.Model):
    """It holds only ids and numbers, and is worded from those of its events that may still be shown."""

    class Kind(models.TextChoices):
        SAME_SEARCH = "search", _("Several learners search for the same thing")
        EMPTY = "empty", _("An activity that is due is still empty")
        SEARCHING = "searching", _("A learner keeps searching")
        DEAD_END = "dead_end", _("Several learners follow the same fruitless path")
        QUIET = "quiet", _("A learner has gone quiet")

    class State(models.TextChoices):
        HELD = "held", _("Held back by the daily limit")
        OPEN = "open", _("Open")
        WRONG = "wrong", _("Marked wrong")
        HANDLED = "handled", _("Material added")
        CLEARED = "cleared", _("No longer true")

    group = models.ForeignKey(Group, models.CASCADE, related_name="alerts", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=100, blank=True, help_text=_("If empty, its events tell it again."))
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    learner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    activity = models.ForeignKey(Activity, models.CASCADE, null=True, blank=True, related_name="+")
    events = models.JSONField(default=list)
    answers = models.JSONField(default=list, help_text=_("The posts that teachers have added for it."))
    facts = models.JSONField(default=dict)
    urgency = models.FloatField(default=0, help_text=_("Among those of its kind."))
    raised_at = models.DateTimeField(null=True, blank=True)
    snoozed_until = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True, help_text=_("Until then it is kept up to date."))

    class Meta:
        indexes = [models.Index(fields=["group", "ended_at"])]

    def __str__(self) -> str:
        return str(self.get_kind_display())

    def get_absolute_url(self) -> str:
        return reverse("alert", args=[self.pk])

    @property
    def is_snoozed(self) -> bool:
        return self.state == self.State.OPEN and bool(
            self.snoozed_until and self.snoozed_until > timezone.now()
        )

    @property
    def is_showing(self) -> bool:
        return self.state == self.State.OPEN and not self.is_snoozed

    @property
    def can_be_brought_back(self) -> bool:
        is_muted = self.state == self.State.WRONG and not self.ended_at
        return self.is_snoozed or is_muted or self.state == self.State.HANDLED

    @property
    def wants_material(self) -> bool:
        return self.kind != self.Kind.QUIET and self.state in (self.State.OPEN, self.State.HANDLED)


class Digest(models.Model):
    """A teacher's wish for an e-mail on days with new alerts."""

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="digest")
    address = models.EmailField(_("e-mail address"))
    link = models.CharField(max_length=500, help_text=_("The dashboard, as the teacher reaches it."))
    sent_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return str(self.membership)
