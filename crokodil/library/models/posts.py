import secrets
from datetime import datetime
from itertools import zip_longest
from typing import Self

from django.db import models
from django.db.models import F, OuterRef, Prefetch, Q, Subquery
from django.db.models.lookups import IsNull
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import CATALOGUE_USERNAME, Block, Group, User
from crokodil.core.subqueries import compiled_once, one_of
from crokodil.library import links
from crokodil.library.models.activities import Activity
from crokodil.library.models.tags import UNCHECKED, Tagging, copy_of_owner


class Audience(models.TextChoices):
    """From the narrowest to the widest."""

    PRIVATE = "private", _("Only me")
    ACTIVITY = "activity", _("Teammates")
    FRIENDS = "friends", _("Teammates and friends")
    EVERYONE = "everyone", _("Everyone")

    @classmethod
    def narrowest(cls, *audiences: str | None) -> "Audience":
        return next(audience for audience in cls if audience in audiences)


class Restriction(models.TextChoices):
    """Why fewer people see a post than its owner chose, as they are told."""

    BLOCKED = "blocked", _("An admin has blocked this link, so only you see your post of it.")
    WITHHELD = "withheld", _("An admin has withheld this post, so only you see it.")
    NARROWED = (
        "narrowed",
        _("This link was merged with another, so fewer people see your post. Edit it to share it."),
    )


class Featured(models.IntegerChoices):
    LINK = 1
    DOMAIN = 2


class Resource(models.Model):
    """What posts of the same page have in common.

    It has no title or address of its own: those come from a post that the viewer may see.
    """

    key = models.TextField(help_text=_("The address without what does not identify the page."))
    merged_into = models.ForeignKey(  # Never one that has been merged itself.
        "self", models.SET_NULL, null=True, editable=False, related_name="duplicates", **UNCHECKED
    )

    class Meta:
        indexes = [
            models.Index(fields=["merged_into"], condition=Q(merged_into__isnull=False), name="merged_links")
        ]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("resource", args=[self.pk])


class PostQuerySet(models.QuerySet["Post"]):
    def live(self) -> Self:
        return self.filter(deleted_at=None)

    def deleted(self) -> Self:
        return self.exclude(deleted_at=None)

    def public(self) -> Self:
        return self.live().filter(audience=Audience.EVERYONE)

    def outside_catalogue(self) -> Self:
        return self.exclude(owner__username=CATALOGUE_USERNAME)

    def visible_to(self, viewer: User) -> Self:
        """The one rule of visibility. Pages, API, search, exports and scores all start here."""
        return self.addressed_to(viewer).unhidden(viewer)

    def addressed_to(self, viewer: User) -> Self:
        """What the viewer would see if nothing were hidden from them."""
        shared = Q(audience__in=_SHARED) & one_of("pk", _near(viewer.pk))
        return self.live().filter(Q(owner=viewer) | Q(audience=Audience.EVERYONE) | shared)

    def hidden_from(self, viewer: User) -> Self:
        """Others' posts that a teacher has hidden from a class of the viewer's, or whose owner they block."""
        return self.filter(pk__in=_hidden_or_blocked(viewer.pk))

    def unhidden(self, viewer: User) -> Self:
        return self.exclude(one_of("pk", _hidden(viewer.pk))).exclude(one_of("owner", _blocked(viewer.pk)))

    def covered_by(self, hidings: models.QuerySet["Hiding"]) -> Self:
        theirs = Q(resource__hidings__owner=None) | Q(resource__hidings__owner=F("owner"))
        return self.live().filter(theirs, resource__hidings__in=hidings)

    def by_source(self, viewer: User) -> list[Self]:
        """`visible_to` in three parts that do not overlap. Each can be read in order without a scan."""
        others = self.exclude(owner=viewer).unhidden(viewer)
        shared = others.live().filter(audience__in=_SHARED, pk__in=_near(viewer.pk))
        return [self.live().filter(owner=viewer), others.public(), shared]

    def in_circle_of(self, viewer: User) -> Self:
        """What the viewer may see beyond `public()`."""
        allowed = Q(owner=viewer, audience=Audience.PRIVATE) | Q(audience__in=_SHARED)
        return self.live().filter(allowed, pk__in=_circle(viewer.pk)).unhidden(viewer)

    def for_display(self, viewer: User) -> Self:
        """With owners, `labels`, and as `places` those filings whose activity the viewer may see."""
        # Adding 0 keeps SQLite from looking up each pair of a post and a visible activity.
        filings = Filing.objects.alias(place=F("activity") + 0).filter(
            place__in=_visible_activities(viewer.pk)
        )
        a_filing = Subquery(Filing.objects.filter(post=OuterRef("pk")).values("pk")[:1])
        return self.annotate(is_filed=IsNull(a_filing, False)).prefetch_related(
            "owner",
            Prefetch("taggings", Tagging.objects.select_related("tag").order_by("pk"), to_attr="labels"),
            Prefetch("filings", filings.select_related("activity").order_by("pk"), to_attr="places"),
        )

    def saved_before(self, moment: datetime, pk: int) -> Self:
        """What follows such a post in `newest_first`."""
        return self.filter(Q(saved_at__lt=moment) | Q(pk__lt=pk), saved_at__lte=moment)

    def newest_first(self) -> Self:
        return self.order_by("-saved_at", "-pk")


_SHARED = (Audience.ACTIVITY, Audience.FRIENDS)


def _from_others(viewer: User) -> list[models.QuerySet]:
    """Ids of the posts for the viewer as a friend, and of all that others filed in their activities.

    Each part is a range of an index, so the viewer's own filings cost nothing, however many they are.
    """
    of_friends = Post.objects.filter(owner__in=viewer.friend_ids(), audience=Audience.FRIENDS).values("pk")
    filed = Filing.objects.filter(activity__in=Activity.objects.visible_to(viewer)).values("post")
    return [of_friends, filed.filter(owner__lt=viewer.pk), filed.filter(owner__gt=viewer.pk)]


@compiled_once
def _visible_activities(viewer_id: int) -> models.QuerySet:
    return Activity.objects.visible_to(User(pk=viewer_id)).values("pk")


@compiled_once
def _near(viewer_id: int) -> models.QuerySet:
    return models.QuerySet.union(*_from_others(User(pk=viewer_id)), all=True)


@compiled_once
def _circle(viewer_id: int) -> models.QuerySet:
    own = Post.objects.filter(owner=viewer_id).exclude(audience=Audience.EVERYONE).values("pk")
    return own.union(*_from_others(User(pk=viewer_id)), all=True)


@compiled_once
def _hidden(viewer_id: int) -> models.QuerySet:
    hidings = Hiding.objects.filter(group__memberships__user=viewer_id, group__deleted_at=None)
    return Post.objects.covered_by(hidings).exclude(owner=viewer_id).values("pk")


@compiled_once
def _blocked(viewer_id: int) -> models.QuerySet:
    return Block.objects.filter(blocker=viewer_id).values("blocked")


@compiled_once
def _hidden_or_blocked(viewer_id: int) -> models.QuerySet:
    """With an OR in place of the union, every post would be looked at."""
    hidden, blocked = Q(pk__in=_hidden(viewer_id)), Q(owner__in=_blocked(viewer_id))
    return Post.objects.filter(hidden).values("pk").union(Post.objects.filter(blocked).values("pk"), all=True)


def new_revision() -> int:
    return secrets.randbits(63)


class Post(models.Model):
    """One person's save of a resource. Write it through `library.posts`, which keeps the derived fields."""

    MAX_TITLE = 2000
    MAX_NOTE = 50_000
    MAX_TAGS = 200

    owner = models.ForeignKey(User, models.CASCADE, related_name="posts", db_index=False)
    resource = models.ForeignKey(Resource, models.PROTECT, related_name="posts", **UNCHECKED)
    url = models.TextField()
    title = models.TextField(blank=True)
    note = models.TextField(blank=True)
    audience = models.CharField(max_length=10, choices=Audience, default=Audience.ACTIVITY)
    saved_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(default=timezone.now, editable=False)  # By its owner.
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)

    excerpt = models.TextField(blank=True, editable=False)  # The start of the text that was given with it.
    revision = models.BigIntegerField(default=new_revision, editable=False)  # New with every change.

    # What reading its page or file has shown. It is on the post, so that it is no more visible than that.
    unread = models.BooleanField(default=True, editable=False)
    dead = models.BooleanField(default=False, editable=False)
    title_found = models.BooleanField(default=False, editable=False)  # Then one that is given replaces it.
    description = models.TextField(blank=True, editable=False)
    found_kind = models.CharField(max_length=10, choices=links.Kind, blank=True, editable=False)
    language = models.CharField(max_length=10, blank=True, editable=False)
    minutes = models.PositiveIntegerField(default=0, editable=False)
    unstudied = models.BooleanField(default=True, editable=False)  # Its words are newer than its concepts.

    # These follow from admins' rulings. While it is blocked or withheld, `audience` is private.
    held_audience = models.CharField(max_length=10, choices=Audience, blank=True, editable=False)
    restriction = models.CharField(max_length=10, choices=Restriction, blank=True, editable=False)
    featured = models.PositiveSmallIntegerField(choices=Featured, null=True, editable=False)

    objects = PostQuerySet.as_manager()

    labels: list[Tagging]  # These two come from `for_display`.
    places: list["Filing"]

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["resource", "owner"], condition=Q(deleted_at=None), name="one_post_per_resource"
            )
        ]
        indexes = [
            models.Index(fields=["owner", "audience"]),
            models.Index(
                fields=["audience", "saved_at", "id", "owner"],
                condition=Q(audience=Audience.EVERYONE),
                name="public_order",
            ),
            models.Index(
                fields=["owner", "saved_at", "id", "resource"],
                condition=Q(deleted_at=None),
                name="library_order",
            ),
            models.Index(fields=["id"], condition=Q(unread=True, deleted_at=None), name="unread_posts"),
            models.Index(fields=["id"], condition=Q(unstudied=True, deleted_at=None), name="unstudied_posts"),
            models.Index(
                fields=["audience", "featured", "resource"],
                condition=Q(featured__isnull=False),
                name="featured_posts",
            ),
        ]

    def __str__(self) -> str:
        return self.title or links.readable(self.url)

    def get_absolute_url(self) -> str:
        return reverse("resource", args=[self.resource_id])

    @property
    def chosen_audience(self) -> str:
        """Its owner's choice, which counts again once it is no longer blocked or withheld."""
        return self.held_audience or self.audience

    @property
    def site(self) -> str:
        return links.site_of(self.url) or str(_("Uploaded"))

    @property
    def kind(self) -> links.Kind:
        return links.Kind(self.found_kind) if self.found_kind else links.kind_of(self.url)

    @property
    def is_file(self) -> bool:
        return links.is_file(self.url)

    @property
    def summary(self) -> str:
        return self.note or self.excerpt or self.description


class PostText(models.Model):
    """A full text of a post. It is as visible as the post, and too long for lists."""

    class Origin(models.TextChoices):
        GIVEN = "given", _("Text that was imported with it")
        PAGE = "page", _("Text of the page, when it was saved")
        FILE = "file", _("Text of the uploaded file")

    MAX_LENGTH = 1_000_000

    post = models.ForeignKey(Post, models.CASCADE, related_name="texts", db_index=False)
    origin = models.CharField(max_length=5, choices=Origin)
    gist = models.JSONField(default=dict, help_text=_("For recommendations: its commonest words, counted."))
    cues = models.JSONField(
        default=list, help_text=_("For captions: where in the text each starts, and when.")
    )
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "origin"], name="one_text_per_origin")]

    def __str__(self) -> str:
        return str(self.post)

    def passages(self) -> list[tuple[float, str]]:
        """Captions in pieces of half a minute or so, each with its time."""
        starts: list[tuple[int, float]] = []
        for offset, seconds in self.cues:
            if not starts or seconds >= starts[-1][1] + 30:
                starts.append((offset, seconds))
        ends = [offset for offset, _seconds in starts[1:]]
        return [(seconds, self.text[start:end]) for (start, seconds), end in zip_longest(starts, ends)]


class Filing(models.Model):
    post = models.ForeignKey(Post, models.CASCADE, related_name="filings", **UNCHECKED)
    activity = models.ForeignKey(Activity, models.CASCADE, related_name="filings", db_index=False)
    owner = copy_of_owner()
    filed_at = models.DateTimeField(default=timezone.now)
    pinned = models.BooleanField(db_default=False, help_text=_("By a teacher, as a link to start with."))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "activity"], name="one_filing_per_activity")]
        indexes = [models.Index(fields=["activity", "owner", "post"])]

    def __str__(self) -> str:
        return f"{self.post} in {self.activity}"


class Hiding(models.Model):
    """Keeps a link from a class: one person's post of it, even if saved again, or without one all posts."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="hidings")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="hidings")
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    reason = models.CharField(_("reason"), max_length=300, blank=True)
    hidden_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    hidden_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["group", "resource", "owner"], name="one_hiding_per_post"),
            models.UniqueConstraint(
                fields=["group", "resource"], condition=Q(owner=None), name="one_hiding_per_link"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.resource} in {self.group}"


class PublicChange(models.Model):
    """A post that is or was shared with everyone has changed since the shared snapshot was built.

    Requests correct the snapshot by these rows, and a rebuild removes those that it took in.
    """

    post_id = models.BigIntegerField()  # Not a key: the post may be gone.

    def __str__(self) -> str:
        return f"Post {self.post_id}"


class Withdrawal(models.Model):
    """A post has been made private or deleted, and what was derived from its use has not yet been told."""

    post_id = models.BigIntegerField()

    def __str__(self) -> str:
        return f"Post {self.post_id}"
