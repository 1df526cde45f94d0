import uuid
from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.accounts.models import Group, Membership, User
from crokodil.core.jobs import Job
from crokodil.library.models import Activity, Post, Resource
from crokodil.usage.models import Event

FOLDER = "logs"


def _stored_name(job: "LogImport", name: str) -> str:
    return f"{FOLDER}/{uuid.uuid4().hex}"


class LogImport(Job):
    """A Moodle log, and how far its import has got."""

    class Stage(models.TextChoices):
        READING = "reading", gettext_lazy("Reading the file")
        ASKING = "asking", gettext_lazy("Waiting for your answer")
        IMPORTING = "importing", gettext_lazy("Importing")
        IMPORTED = "imported", gettext_lazy("Imported")
        REMOVING = "removing", gettext_lazy("Removing the import")
        REMOVED = "removed", gettext_lazy("Removed")
        FAILED = "failed", gettext_lazy("Failed")

    task = "crokodil.lms.tasks.run_import"
    patience = timedelta(seconds=60)
    person = "teacher"

    group = models.ForeignKey(Group, models.CASCADE, related_name="log_imports")
    teacher = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=_stored_name, blank=True)  # The upload, then what was read from it.
    time_zone = models.CharField(max_length=64, default="UTC")
    site = models.TextField(blank=True, help_text="The address of the Moodle site.")
    day_first = models.BooleanField(null=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.READING)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    summary = models.JSONField(default=dict)
    used = models.JSONField(default=dict, help_text="The ids of its guests, material and course.")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)  # Its events have this as `imported_at`.

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("class_log", args=[self.group_id, self.pk])

    def events(self) -> models.QuerySet[Event]:
        return Event.objects.filter(group=self.group_id, imported_at=self.created_at)

    def give_up(self) -> None:
        self.fail(_("The work on this file kept failing. Importing it again adds only what is missing."))

    def why_no_retry(self) -> str:
        return _("The file of a failed import is deleted. A teacher can upload the log again, or remove it.")

    def fail(self, error: str) -> None:
        self.stage, self.error, self.due_at = self.Stage.FAILED, error, None
        self.file.delete(save=False)


class Overlap(models.Model):
    """An event that an import's file held, but that another import had already added."""

    job = models.ForeignKey(LogImport, models.CASCADE, related_name="overlaps", db_index=False)
    fingerprint = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "fingerprint"], name="one_overlap_per_event")]

    def __str__(self) -> str:
        return str(self.fingerprint)


class Course(models.Model):
    """A course that runs elsewhere, and the activity that stands for it in a class."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="+")
    key = models.CharField(max_length=50)
    activity = models.ForeignKey(Activity, models.SET_NULL, null=True, related_name="+")
    made_activity = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "key"], name="one_course_per_key")]

    def __str__(self) -> str:
        return str(self.activity or self.key)


class Material(models.Model):
    """Which resource a course module or an xAPI activity is, whatever becomes of the post made for it."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="material")
    key = models.CharField(max_length=60)
    resource = models.ForeignKey(Resource, models.PROTECT, related_name="+")
    post = models.ForeignKey(Post, models.SET_NULL, null=True, related_name="+")
    made_post = models.BooleanField(default=False)  # Else the teacher had it, and it was only filed.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "material"
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="one_material_per_key")]

    def __str__(self) -> str:
        return self.key


class StatementKeyQuerySet(models.QuerySet["StatementKey"]):
    def valid(self) -> Self:
        """Whoever made a key knows it, so it ends with their place in the class."""
        return self.filter(
            group__deleted_at=None,
            teacher__is_active=True,
            group__memberships__user=F("teacher"),
            group__memberships__role=Membership.Role.TEACHER,
        )


class StatementKey(models.Model):
    """Lets another system send xAPI statements to a class."""

    group = models.OneToOneField(Group, models.CASCADE, related_name="+")
    teacher = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    course = models.TextField(blank=True, help_text="The id of the course whose statements are taken.")
    used_at = models.DateTimeField(null=True)
    has_taken = models.BooleanField(
        null=True
    )  # Any statement since the course was chosen. Null until one comes.

    objects = StatementKeyQuerySet.as_manager()

    def __str__(self) -> str:
        return self.username

    @property
    def username(self) -> str:
        return f"class-{self.group_id}"


class Voiding(models.Model):
    """A statement that was taken back, so that sending it late or again adds nothing."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="+", db_index=False)
    fingerprint = models.BigIntegerField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "fingerprint"], name="voided_once")]

    def __str__(self) -> str:
        return str(self.fingerprint)


class StaffMark(models.Model):
    """Somebody whom a statement has shown to be staff in a class's course. Only their keyed hash is kept."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="+", db_index=False)
    actor = models.CharField(max_length=40)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "actor"], name="marked_as_staff_once")]

    def __str__(self) -> str:
        return self.actor


class EarlyVisit(models.Model):
    """Which item an event was about, while it is not yet clear that learners may see that item."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="+", db_index=False)
    item = models.CharField(max_length=60, help_text="A hash of the activity's id.")
    fingerprint = models.BigIntegerField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["group", "item", "fingerprint"], name="one_early_visit_per_event")
        ]

    def __str__(self) -> str:
        return self.item
