from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

UNCHECKED: dict[str, Any] = {"db_constraint": False, "db_index": False}
"""For keys that only the writer stores, from rows that it holds. Checking each would slow an import by
a fifth. Django still deletes along them, and their indexes are declared with their models."""


class TagType(models.TextChoices):
    TOPIC = "topic", _("Topic")
    PERSON = "person", _("Person")
    LOCATION = "location", _("Location")
    EVENT = "event", _("Event")
    GENRE = "genre", _("Genre")
    OTHER = "other", _("Other")


class Tag(models.Model):
    """A caseless label and a type. Spellings are on taggings, so that a hidden one never shows."""

    MAX_LABEL = 200

    key = models.CharField(max_length=MAX_LABEL)
    type = models.CharField(max_length=10, choices=TagType, default=TagType.TOPIC)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "type"], name="one_tag_per_key_and_type")]

    def __str__(self) -> str:
        return f"{self.type}:{self.key}"

    def get_absolute_url(self) -> str:
        return reverse("tag", args=[self.pk])


def copy_of_owner() -> models.BigIntegerField:
    return models.BigIntegerField(editable=False, help_text=_("The post's owner again, for an index."))


class Tagging(models.Model):
    post = models.ForeignKey("library.Post", models.CASCADE, related_name="taggings", **UNCHECKED)
    tag = models.ForeignKey(Tag, models.PROTECT, related_name="taggings", **UNCHECKED)
    owner = copy_of_owner()
    label = models.CharField(max_length=Tag.MAX_LABEL, help_text=_("As the post's owner first spelt it."))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "tag"], name="one_tagging_per_post")]
        indexes = [models.Index(fields=["tag", "owner", "post"])]

    def __str__(self) -> str:
        return self.label
