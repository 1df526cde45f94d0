import uuid
from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.jobs import Job
from crokodil.library.models import Audience


def _stored_name(job: "Import", name: str) -> str:
    return f"imports/{uuid.uuid4().hex}"


class Import(Job):
    """An uploaded file and how far its import has got. The file is removed when that ends."""

    task = "crokodil.exchange.tasks.run_import"
    patience = timedelta(seconds=30)

    owner = models.ForeignKey(User, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=_stored_name, blank=True)
    audience = models.CharField(max_length=10, choices=Audience, blank=True)
    total = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    summary = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    def give_up(self) -> None:
        self.error = _("The import kept failing. Upload the file again to add what is missing.")
        self.file.delete(save=False)
