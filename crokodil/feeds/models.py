from datetime import timedelta
from typing import Self, cast

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from crokodil.core.jobs import Job
from crokodil.library import links
from crokodil.library.models import Post, Resource


class Kind(models.TextChoices):
    RSS = "rss", _("RSS feed")
    ATOM = "atom", _("Atom feed")
    SITEMAP = "sitemap", _("Sitemap")
    INDEX = "index", _("Sitemap index")
    OAI = "oai", _("OAI-PMH repository")


class Subscription(Job):
    """A source of links for the catalogue. The job is one run of a check, which may need several."""

    class Interval(models.IntegerChoices):
        HOUR = 1, _("Every hour")
        QUARTER = 6, _("Every six hours")
        DAY = 24, _("Every day")
        WEEK = 7 * 24, _("Every week")
        MONTH = 30 * 24, _("Every 30 days")

    MAX_ENTRIES = 20_000

    task = "crokodil.feeds.tasks.check"
    patience = timedelta(minutes=3)
    can_be_taken_over = False

    address = models.CharField(
        _("address"),
        max_length=2000,
        help_text=_("Of an RSS or Atom feed, a sitemap, an OAI-PMH repository, or a page that has a feed."),
    )
    name = models.CharField(
        _("name"), max_length=200, blank=True, help_text=_("Empty takes the source’s own.")
    )
    tags = models.CharField(
        _("tags"),
        max_length=1000,
        blank=True,
        help_text=_("With commas between them. Each new link gets them."),
    )
    hours = models.PositiveSmallIntegerField(_("check"), choices=Interval, default=Interval.DAY)
    max_entries = models.PositiveIntegerField(
        _("entries, at most"),
        default=1000,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_ENTRIES)],
        help_text=_("Up to 20,000. Once it has so many, it adds no more."),
    )
    prefix = models.CharField(
        _("only addresses that start with"),
        max_length=500,
        blank=True,
        help_text=_("For a part of a sitemap, such as https://example.org/lessons/ or /lessons/."),
    )
    oai_set = models.CharField(
        _("OAI-PMH set"),
        max_length=200,
        blank=True,
        help_text=_("Its setSpec. Empty is the whole repository."),
    )
    tags_creators = models.BooleanField(
        _("Tag OAI-PMH records with their authors"),
        default=False,
        help_text=_("Up to three, as person tags, if they are written like “Curie, Marie”."),
    )
    is_paused = models.BooleanField(_("paused"), default=False)

    kind = models.CharField(_("kind"), max_length=10, choices=Kind, blank=True, editable=False)
    source = models.TextField(_("read from"), blank=True, editable=False)
    conditions = models.JSONField(default=dict, editable=False)  # Headers for a conditional request.
    since = models.DateField(null=True, editable=False)  # A repository is asked for changes from this day.
    progress = models.JSONField(default=dict, editable=False)  # Empty between two checks.
    next_at = models.DateTimeField(default=timezone.now, editable=False)
    succeeded_at = models.DateTimeField(_("last success"), null=True, editable=False)
    failures = models.PositiveIntegerField(default=0, editable=False)  # In a row.
    error = models.TextField(_("last error"), blank=True, editable=False)
    remark = models.TextField(blank=True, editable=False)  # What the last check left out.

    class Meta:
        verbose_name = _("subscription")
        verbose_name_plural = _("subscriptions")

    def __str__(self) -> str:
        return self.name or links.readable(self.address)

    @property
    def interval(self) -> timedelta:
        return timedelta(hours=self.hours)

    def room(self) -> int:
        return max(0, self.max_entries - self.entries.count())

    def give_up(self) -> None:
        self.error, self.progress = gettext("Reading it kept failing."), {}
        self.next_at = timezone.now() + self.interval

    @classmethod
    def given_up(cls) -> models.QuerySet[Self]:
        failing = cls._default_manager.filter(due_at=None, is_paused=False).exclude(error="")
        return cast("models.QuerySet[Self]", failing)

    def failure_cause(self) -> str:
        return f"{self}: {self.error}"

    def try_again(self) -> None:
        """It waits its turn."""
        self._row().update(error="", next_at=timezone.now())


class Entry(models.Model):
    """A subscription has had this entry. It is taken only once, whatever becomes of its post."""

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="entries", db_index=False)
    key = models.CharField(max_length=64)  # A hash of what the source calls it.
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+", verbose_name=_("link"))
    taken_at = models.DateTimeField(_("taken"), auto_now_add=True)

    class Meta:
        verbose_name = _("entry")
        verbose_name_plural = _("entries")
        constraints = [models.UniqueConstraint(fields=["subscription", "key"], name="one_entry_per_key")]

    def __str__(self) -> str:
        return str(self.resource)


class Addition(models.Model):
    """Subscriptions have had this link in the catalogue. So if it is not there now, an admin removed it."""

    resource = models.OneToOneField(Resource, models.CASCADE, primary_key=True, related_name="+")
    post = models.ForeignKey(
        Post,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text=_("Set if a subscription made the post, and may remove it."),
    )
    is_withdrawn = models.BooleanField(
        default=False, help_text=_("A subscription removed it, and not an admin. So it may come back.")
    )

    class Meta:
        verbose_name = _("addition")
        verbose_name_plural = _("additions")

    def __str__(self) -> str:
        return str(self.resource)
