import uuid
from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.accounts.models import User
from crokodil.core.jobs import Job
from crokodil.library.models import Audience

FOLDER = "imports"


def _stored_name(job: "Import", name: str) -> str:
    return f"{FOLDER}/{uuid.uuid4().hex}"


class Import(Job):
    """An uploaded file and how far its import has got. The file is removed once it is imported."""

    class Stage(models.TextChoices):
        READING = "reading", gettext_lazy("Reading the file")
        PREVIEWED = "previewed", gettext_lazy("Waiting for you")
        IMPORTING = "importing", gettext_lazy("Importing")
        IMPORTED = "imported", gettext_lazy("Imported")
        UNDOING = "undoing", gettext_lazy("Undoing the import")
        UNDONE = "undone", gettext_lazy("Undone")
        CANCELLED = "cancelled", gettext_lazy("Cancelled")
        FAILED = "failed", gettext_lazy("Failed")

    task = "crokodil.exchange.tasks.run_import"
    patience = timedelta(seconds=30)
    person = "owner"

    owner = models.ForeignKey(User, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=_stored_name, blank=True)
    audience = models.CharField(max_length=10, choices=Audience, blank=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.READING)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    kept = models.PositiveIntegerField(default=0)  # Posts that an undo left alone.
    activities = models.JSONField(default=dict)  # Those that it made: by id, a hash of their words.
    preview = models.JSONField(default=dict)
    summary = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True, editable=False)  # When all that the undo deletes was deleted.

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def can_be_cancelled(self) -> bool:
        return self.stage in (self.Stage.READING, self.Stage.PREVIEWED, self.Stage.IMPORTING)

    @property
    def can_be_undone(self) -> bool:
        """One that was cancelled or failed midway has imported a part."""
        has_stopped = self.stage in (self.Stage.CANCELLED, self.Stage.FAILED)
        return self.stage == self.Stage.IMPORTED or (has_stopped and bool(self.summary))

    def give_up(self) -> None:
        self.fail(_("The work on this file kept failing. Importing it again adds only what is missing."))

    def why_no_retry(self) -> str:
        return _("The file of a failed import is deleted. Its owner can import it again.")

    def fail(self, error: str) -> None:
        self.stage, self.error, self.preview = self.Stage.FAILED, error, {}
        self.file.delete(save=False)


class ImportStep(models.Model):
    """Some posts that an import wrote at one moment, and what they held before."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="journal")
    at = models.DateTimeField()
    before = models.JSONField(help_text="By the id of the post. Null for one that was added.")

    def __str__(self) -> str:
        return f"{len(self.before)} posts of import {self.job_id}"
