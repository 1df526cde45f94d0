import uuid
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.core.jobs import Job
from crokodil.library import links
from crokodil.library.models import Post

UPLOADS = "uploads"
RECHECK = timedelta(days=90)


class Fetch(Job):
    """How fetching a post's page has gone, and when it is next tried. The job is one try.

    Each post is fetched for itself. A page shared between posts would show what a hidden one had read.
    """

    class Cause(models.TextChoices):
        """Why a person wants the page now. Without one, it is due by an import, a feed or the calendar."""

        SAVED = "saved"
        ASKED = "asked"

    task = "crokodil.enrichment.tasks.fetch"
    patience = timedelta(minutes=2)

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="fetch")
    host = models.TextField()
    next_at = models.DateTimeField(null=True, db_index=True)  # Null during a try.
    quiet_until = models.DateTimeField(null=True, db_index=True)  # Its host is left alone till then.
    checked_at = models.DateTimeField(null=True)
    is_read = models.BooleanField(default=False)  # Later tries only see whether the page is still there.
    failures = models.PositiveSmallIntegerField(default=0)  # In a row.
    was_gone = models.BooleanField(default=False)  # At the last try.
    cause = models.CharField(max_length=5, choices=Cause, blank=True)  # Until the tries have come to an end.
    is_held = models.BooleanField(default=False)  # At the last try, the page was not to be requested.
    error = models.TextField(blank=True)
    gaps = models.JSONField(default=list, editable=False)  # In the text that was read last.

    class Meta:
        verbose_name_plural = "fetches"

    def __str__(self) -> str:
        return self.host

    def give_up(self) -> None:
        self.error, self.next_at = _("Reading the page kept failing."), timezone.now() + RECHECK
        self.cause, self.is_held = "", False

    def why_no_retry(self) -> str:
        return _("Its post is deleted.") if self.post.deleted_at else ""

    def try_again(self) -> None:
        """It waits its turn, so that its host is not asked for many pages at once."""
        self._row().update(attempts=0, error="", next_at=timezone.now())


def _stored_name(upload: "Upload", name: str) -> str:
    return f"{UPLOADS}/{uuid.uuid4().hex}"


class Upload(Job):
    """The file that a post is, or the captions of the video that it links to. The job is to read it."""

    task = "crokodil.enrichment.tasks.read_upload"
    patience = timedelta(minutes=2)
    person = "post__owner"

    post = models.OneToOneField(Post, models.CASCADE, related_name="upload")
    file = models.FileField(upload_to=_stored_name)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=64, db_index=True)
    error = models.TextField(blank=True)
    gaps = models.JSONField(default=list, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return links.file_url(self.digest, self.name)

    def give_up(self) -> None:
        self.error = _("Reading the file kept failing.")

    def why_no_retry(self) -> str:
        is_stored = self.file and self.file.storage.exists(self.file.name)
        return "" if is_stored else _("The file is no longer stored. Its owner has to upload it again.")
