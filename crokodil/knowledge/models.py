from datetime import timedelta
from typing import Self

import numpy as np
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.lookups import Exact
from django.utils import timezone
from django.utils.translation import gettext as _now
from django.utils.translation import gettext_lazy as _

from crokodil.core.jobs import Job
from crokodil.library.models import Post, Resource
from recommender.about import Space
from recommender.sources import endpoint, spotlight, wikifier_org

ONLY = 1
"""The id of the row in a table that has one at most."""


class Services(models.Model):
    """The one row that says what this site reads texts with, and whom it asks."""

    use_text_model = models.BooleanField(_("compare texts by meaning"), default=True)
    text_model = models.CharField(_("text model"), max_length=300, blank=True)
    use_endpoint = models.BooleanField(_("explore live DBpedia"), default=False)
    endpoint_url = models.CharField(_("SPARQL endpoint"), max_length=500, default=endpoint.DEFAULT_URL)
    use_spotlight = models.BooleanField(_("ask DBpedia Spotlight for concepts"), default=False)
    spotlight_url = models.CharField(_("Spotlight’s address"), max_length=500, default=spotlight.DEFAULT_URL)
    use_wikifier = models.BooleanField(_("ask Wikifier for concepts"), default=False)
    wikifier_url = models.CharField(_("Wikifier’s address"), max_length=500, default=wikifier_org.DEFAULT_URL)
    wikifier_key = models.CharField(_("Wikifier key"), max_length=100, blank=True)
    contact = models.CharField(_("contact address"), max_length=200, blank=True)

    # What is in use. Workers keep these.
    model_name = models.CharField(max_length=300, blank=True, editable=False)
    model_version = models.CharField(max_length=32, blank=True, editable=False)
    pack_version = models.CharField(max_length=64, blank=True, editable=False)
    pack_installed = models.FloatField(default=0, editable=False)  # As the file system has it.
    annotator_version = models.PositiveSmallIntegerField(default=0, editable=False)
    generation = models.PositiveIntegerField(
        default=1, editable=False
    )  # Studies of an earlier one are redone.

    class Meta:
        verbose_name = verbose_name_plural = _("concepts and meaning")

    def __str__(self) -> str:
        return _now("Concepts and meaning")

    @classmethod
    def current(cls) -> "Services":
        """Unsaved, if nothing has been set yet."""
        return cls.objects.filter(pk=ONLY).first() or cls(pk=ONLY)

    @classmethod
    def locked(cls) -> "Services":
        """To change it, or to store what depends on it. The caller holds a transaction."""
        return cls.objects.select_for_update().get_or_create(pk=ONLY)[0]

    @property
    def wanted_model(self) -> str:
        return (self.text_model or settings.TEXT_MODEL) if self.use_text_model else ""


class Study(models.Model):
    """What a post is about. It is as visible as the post, and does not count while that is `unstudied`."""

    VECTORS = {Space.MEANING: "meaning", Space.EMBEDDER: "embedding", Space.UNWEIGHTED: "unweighted"}

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="study")
    generation = models.PositiveIntegerField(db_index=True)
    digest = models.CharField(max_length=32)  # Of the text that was read.
    model_version = models.CharField(max_length=32, blank=True)
    pack_version = models.CharField(max_length=64, blank=True)
    annotator_version = models.PositiveSmallIntegerField(default=0)

    # Pairs of a title and a PageRank, since PostgreSQL does not keep the order of an object's keys.
    found = models.JSONField(default=list)  # By the local annotator.
    answer = models.JSONField(default=list)  # By the outside ones.
    concepts = models.JSONField(default=list)  # Both, less what an admin has removed.
    features = models.JSONField(default=list)
    meaning = models.BinaryField(default=b"")
    embedding = models.BinaryField(default=b"")
    unweighted = models.BinaryField(default=b"")

    page_digest = models.CharField(max_length=32, blank=True)  # Of the text that outside annotators may get.
    asked = models.CharField(max_length=32, blank=True)  # Stands for those that have answered about it.

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"Study of post {self.pk}"

    def vector(self, space: Space) -> np.ndarray | None:
        stored = getattr(self, self.VECTORS[space])
        return np.frombuffer(stored, np.int8) if stored else None


class Removal(models.Model):
    """An admin has said that a concept is wrong: for one resource or, without one, wherever it is found."""

    MAX_TITLE = 300

    title = models.CharField(_("concept"), max_length=MAX_TITLE)
    resource = models.ForeignKey(Resource, models.CASCADE, null=True, blank=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = _("removed concept")
        constraints = [
            models.UniqueConstraint(fields=["title", "resource"], name="one_removal_per_resource"),
            models.UniqueConstraint(fields=["title"], condition=Q(resource=None), name="one_removal_for_all"),
        ]

    def __str__(self) -> str:
        return self.title


class Chore(Job):
    """Work of which only one piece runs at a time, so its row is used again and again."""

    error = models.TextField(blank=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return type(self).__name__

    @classmethod
    def current(cls, pk: int = ONLY) -> Self:
        return cls._default_manager.filter(pk=pk).first() or cls(pk=pk)

    @property
    def is_running(self) -> bool:
        return self.due_at is not None

    def ended_within(self, time: timedelta) -> bool:
        return self.ended_at is not None and timezone.now() - self.ended_at < time

    def end(self, error: str = "") -> None:
        """Unless the work has since been given to another."""
        self.leased_row().update(due_at=None, claimed=False, error=error, ended_at=timezone.now())

    def keep_alive(self, **fields: object) -> bool:
        """Put off being sent again. False if the work has since been called off, or given to another."""
        return bool(self.leased_row().update(due_at=self.next_due(), **fields))

    def give_up(self) -> None:
        self.error, self.ended_at = _now("It was interrupted too often."), timezone.now()

    def try_again(self) -> None:
        self.ended_at = None
        super().try_again()


class PackBuild(Chore):
    task = "crokodil.knowledge.tasks.build_pack"
    patience = timedelta(minutes=2)
    can_be_taken_over = False

    dump = models.CharField(max_length=1000)
    vectors = models.CharField(max_length=20, default="built-in")
    progress = models.TextField(blank=True)

    @property
    def is_wanted(self) -> bool:
        return bool(self.dump) and self.ended_at is None

    @classmethod
    def given_up(cls) -> models.QuerySet:
        return cls._default_manager.filter(due_at=None).exclude(error="")

    def try_again(self) -> None:
        """It is then wanted, and begins as soon as it can."""
        self._row().update(attempts=0, error="", ended_at=None)


class ModelDownload(Chore):
    task = "crokodil.knowledge.tasks.get_model"
    patience = timedelta(minutes=5)

    name = models.CharField(max_length=300)

    @classmethod
    def given_up(cls) -> models.QuerySet:
        return cls._default_manager.filter(due_at=None).exclude(error="")


class StudyRun(Chore):
    """Some seconds of studying the posts that wait for it. There is a row for each lane.

    Posts are dealt to the lanes by their ids, so that several workers never read the same.
    """

    task = "crokodil.knowledge.tasks.study_posts"
    patience = timedelta(seconds=30)

    @classmethod
    def lanes(cls) -> list[Self]:
        stored = cls.objects.in_bulk()
        return [stored.get(pk) or cls(pk=pk) for pk in range(ONLY, ONLY + settings.STUDY_LANES)]

    @classmethod
    def latest_error(cls) -> str:
        return next((lane.error for lane in cls.lanes() if lane.error), "")

    def share_of(self, rows: models.QuerySet) -> models.QuerySet:
        if settings.STUDY_LANES == 1:
            return rows
        return rows.filter(Exact(models.F("pk") % settings.STUDY_LANES, self.pk - ONLY))


class IndexRun(Chore):
    """Some seconds of making the pack's search index. Its files record how far that has got."""

    task = "crokodil.knowledge.tasks.index_articles"
    patience = timedelta(seconds=30)


class Consultation(Chore):
    """Some seconds of asking the outside annotators, one page after the other."""

    task = "crokodil.knowledge.tasks.consult"
    patience = timedelta(minutes=5)


class ConnectionTest(Chore):
    task = "crokodil.knowledge.tasks.try_connections"
    patience = timedelta(minutes=1)

    chosen = models.JSONField(default=dict)  # Fields of `Services`. They are forgotten afterwards.
    dump = models.CharField(max_length=1000, blank=True)
    outcomes = models.JSONField(default=list)

    def give_up(self) -> None:
        super().give_up()
        self.chosen = {}

    def why_no_retry(self) -> str:
        return _now("What was to be tested is not kept. Test it again where the services are set.")
