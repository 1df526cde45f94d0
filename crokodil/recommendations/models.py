from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import User
from crokodil.core.jobs import Job
from crokodil.library.models import Activity, Resource
from crokodil.usage.scopes import Scope
from recommender.explore import SURPRISE


class Snapshot(models.Model):
    """A stored model of the posts that everyone may see. The highest generation is in use."""

    generation = models.PositiveIntegerField(unique=True)
    file = models.FileField(upload_to="snapshots")
    posts = models.PositiveIntegerField()
    versions = models.CharField(max_length=100, blank=True, help_text=_("Of its vectors’ model and pack."))
    unreadable = models.BooleanField(default=False)
    built_at = models.DateTimeField(auto_now_add=True)
    rests_until = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"Snapshot {self.generation}"


class Slice(Job):
    """Some thousand public posts, read by whichever worker is free. Snapshots are put together from these."""

    task = "crokodil.recommendations.tasks.read_slice"
    patience = timedelta(minutes=1)

    digest = models.CharField(max_length=32, unique=True)  # Of all that it is made from.
    selection = models.JSONField(default=list)  # Until it has been read.
    file = models.FileField(blank=True)

    def __str__(self) -> str:
        return f"Slice {self.pk}"

    def give_up(self) -> None:
        """The rebuild then reads these posts itself."""


class Exploration(models.Model):
    """A chain of rounds."""

    class Origin(models.TextChoices):
        PROFILE = "profile"
        ACTIVITY = "activity"
        RESOURCE = "resource"
        TOPIC = "topic"

    MAX_TOPIC = 300

    learner = models.ForeignKey(User, models.CASCADE, related_name="explorations")
    origin = models.CharField(max_length=10, choices=Origin)
    activity = models.ForeignKey(Activity, models.SET_NULL, null=True, blank=True, related_name="+")
    resource = models.ForeignKey(Resource, models.SET_NULL, null=True, blank=True, related_name="+")
    topic = models.CharField(max_length=MAX_TOPIC, blank=True)
    corrected_topic = models.CharField(max_length=MAX_TOPIC, blank=True)
    within = models.ForeignKey(
        Activity,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text=_("The class's activity in which a topic was searched for."),
    )
    chosen_surprise = models.FloatField(
        null=True, blank=True, help_text=_("From 0 to 1. Empty is the default.")
    )
    # Names the form that began it, so that a double click begins only one.
    submission = models.CharField(max_length=32, blank=True, editable=False)
    started_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Exploration {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("exploration", args=[self.pk])

    @property
    def question(self) -> str:
        """The topic that its rounds answer: as it was typed, unless that was misspelt."""
        return self.corrected_topic or self.topic

    @property
    def surprise(self) -> float:
        return SURPRISE if self.chosen_surprise is None else self.chosen_surprise

    def visible_activity(self) -> Activity | None:
        """The activity from which it began, while the learner may still see it."""
        if self.activity_id is None:
            return None
        return Activity.objects.visible_to(self.learner).filter(pk=self.activity_id).first()

    def scope(self) -> Scope | None:
        """The class whose teachers see its ratings."""
        return Scope.at(self.learner, self.activity or self.within)


class Round(Job):
    class State(models.TextChoices):
        PENDING = "pending"
        READY = "ready"
        CLOSED = "closed"

    task = "crokodil.recommendations.tasks.fill_round"
    patience = timedelta(seconds=4)

    exploration = models.ForeignKey(Exploration, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveIntegerField(default=1)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    late = models.BooleanField(default=False, help_text=_("No worker filled it in time, so a request did."))
    local_only = models.BooleanField(
        default=False, help_text=_("The DBpedia endpoint did not answer in time.")
    )
    failed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exploration", "number"], name="rounds_form_a_chain")]

    def __str__(self) -> str:
        return f"Round {self.number} of exploration {self.exploration_id}"

    def get_absolute_url(self) -> str:
        return reverse("round", args=[self.pk])

    def give_up(self) -> None:
        self.state, self.failed = self.State.CLOSED, True

    def why_no_retry(self) -> str:
        return str(_("The learner has gone on to the next round.")) if self.following() else ""

    def try_again(self) -> None:
        self.state = self.State.PENDING
        super().try_again()

    def following(self) -> "Round | None":
        return Round.objects.filter(exploration=self.exploration_id, number=self.number + 1).first()


class RoundItem(models.Model):
    """Of posts it holds only ids. Its title and reasons come from what the learner sees when it is shown."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="items", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    position = models.PositiveSmallIntegerField()
    score = models.FloatField()
    grounds = models.JSONField()
    shares = models.JSONField(default=dict, blank=True, help_text=_("Each method's part of the score."))
    article = models.JSONField(null=True, blank=True, help_text=_("If it is a Wikipedia article."))
    stars = models.PositiveSmallIntegerField(null=True, blank=True)
    rated_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "position"], name="one_item_per_position"),
            models.CheckConstraint(condition=Q(stars__range=(1, 5)), name="one_to_five_stars"),
        ]

    def __str__(self) -> str:
        return f"Item {self.position} of round {self.round_id}"


class Dismissal(models.Model):
    """A learner is not interested in a resource."""

    learner = models.ForeignKey(User, models.CASCADE, related_name="dismissals", db_index=False)
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["learner", "resource"], name="one_dismissal_per_resource")
        ]

    def __str__(self) -> str:
        return f"Dismissal {self.pk}"


class Tuning(models.Model):
    """What this site has changed about the blend. There is one row at most."""

    ONLY = 1

    switched_off = models.JSONField(default=list, blank=True)
    learned = models.JSONField(null=True, blank=True, help_text=_("The last trial's weights, if they won."))

    class Meta:
        verbose_name = verbose_name_plural = _("methods")

    def __str__(self) -> str:
        return "Methods"


class Trial(models.Model):
    """One attempt to learn better weights. It is stored before it begins, and so also serves as the lock."""

    class Outcome(models.TextChoices):
        UNFINISHED = "unfinished", _("It is still running, or was interrupted.")
        TOO_SMALL = "too_small", _("There were too few posts to tell, so the shipped weights are used.")
        LOST = "lost", _("The learned weights did not clearly win, so the shipped ones are used.")
        WON = "won", _("The learned weights won, and are used.")

    number = models.PositiveIntegerField(unique=True)
    started_at = models.DateTimeField(auto_now_add=True)
    posts = models.PositiveIntegerField(help_text=_("How many were public."))
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.UNFINISHED)
    weights = models.JSONField(default=dict, blank=True)
    users = models.PositiveIntegerField(default=0)
    shipped = models.FloatField(null=True, blank=True, help_text=_("nDCG@10 with the shipped weights."))
    learned = models.FloatField(null=True, blank=True, help_text=_("nDCG@10 with the learned weights."))
    standard_error = models.FloatField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Trial {self.number}"
