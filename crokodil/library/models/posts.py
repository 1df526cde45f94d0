import secrets
from typing import Self

from django.db import models
from django.db.models import OuterRef, Prefetch, Q, Subquery
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import User
from crokodil.core.subqueries import compiled_once
from crokodil.library import links
from crokodil.library.models.activities import Activity
from crokodil.library.models.tags import Tagging


class Audience(models.TextChoices):
    """From the narrowest to the widest."""

    PRIVATE = "private", _("Only me")
    ACTIVITY = "activity", _("Teammates")
    FRIENDS = "friends", _("Teammates and friends")
    EVERYONE = "everyone", _("Everyone")

    @classmethod
    def narrowest(cls, *audiences: str | None) -> "Audience":
        return next(audience for audience in cls if audience in audiences)


class Resource(models.Model):
    """What posts of the same page have in common.

    It has no title or address of its own: those come from a post that the viewer may see.
    """

    key = models.TextField(help_text=_("The address without what does not identify the page."))
    digest = models.CharField(max_length=64, unique=True)  # Keys can be too long to index.

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("resource", args=[self.pk])


class PostQuerySet(models.QuerySet["Post"]):
    def live(self) -> Self:
        return self.filter(deleted_at=None)

    def public(self) -> Self:
        return self.live().filter(audience=Audience.EVERYONE)

    def visible_to(self, viewer: User) -> Self:
        """The one rule of visibility. Pages, API, search, exports and scores all start here."""
        return self.live().filter(Q(audience=Audience.EVERYONE) | _in_circle(viewer))

    def in_circle_of(self, viewer: User) -> Self:
        """What the viewer may see beyond `public()`."""
        return self.live().filter(_in_circle(viewer)).exclude(audience=Audience.EVERYONE)

    def for_display(self, viewer: User) -> Self:
        """With owners, tags, and those filings whose activity the viewer may see."""
        filings = Filing.objects.filter(activity__in=Activity.objects.visible_to(viewer))
        a_filing = Filing.objects.filter(post=OuterRef("pk")).values("pk")[:1]
        posts = self.select_related("owner").annotate(any_filing=Subquery(a_filing))
        return posts.prefetch_related(
            Prefetch("taggings", Tagging.objects.select_related("tag").order_by("pk")),
            Prefetch("filings", filings.select_related("activity").order_by("pk")),
        )

    def newest_first(self) -> Self:
        return self.order_by("-saved_at", "-pk")


def _in_circle(viewer: User) -> Q:
    return Q(pk__in=_near(viewer.pk)) & (Q(owner=viewer) | ~Q(audience=Audience.PRIVATE))


@compiled_once
def _near(viewer_id: int) -> models.QuerySet:
    """Ids of the viewer's posts, those for them as a friend, and all that are filed in their activities.

    A union, so that each part is read from an index.
    """
    viewer = User(pk=viewer_id)
    own = Post.objects.filter(owner=viewer).exclude(audience=Audience.EVERYONE)
    of_friends = Post.objects.filter(owner__in=viewer.friend_ids(), audience=Audience.FRIENDS)
    filed = Filing.objects.filter(activity__in=Activity.objects.visible_to(viewer))
    return own.values("pk").union(of_friends.values("pk"), filed.values("post"), all=True)


def new_revision() -> int:
    return secrets.randbits(63)


class Post(models.Model):
    """One person's save of a resource. Write it through `library.posts`, which keeps the derived fields."""

    MAX_TITLE = 2000
    MAX_NOTE = 50_000
    MAX_TAGS = 200

    owner = models.ForeignKey(User, models.CASCADE, related_name="posts", db_index=False)
    resource = models.ForeignKey(Resource, models.PROTECT, related_name="posts")
    url = models.TextField()
    title = models.TextField(blank=True)
    note = models.TextField(blank=True)
    audience = models.CharField(max_length=10, choices=Audience, default=Audience.ACTIVITY)
    saved_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)

    excerpt = models.TextField(blank=True, editable=False)  # The start of its PostText.
    search_text = models.TextField(blank=True, editable=False)
    revision = models.BigIntegerField(default=new_revision, editable=False)  # New with every change.

    objects = PostQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "resource"], condition=Q(deleted_at=None), name="one_post_per_resource"
            )
        ]
        indexes = [
            models.Index(fields=["owner", "audience"]),
            models.Index(fields=["saved_at", "id"]),
        ]

    def __str__(self) -> str:
        return self.title or links.readable(self.url)

    def get_absolute_url(self) -> str:
        return reverse("resource", args=[self.resource_id])

    @property
    def site(self) -> str:
        return links.site_of(self.url)

    @property
    def kind(self) -> links.Kind:
        return links.kind_of(self.url)

    @property
    def summary(self) -> str:
        return self.note or self.excerpt


class PostText(models.Model):
    """The full text that came with a post. It is as visible as the post, and too long for lists."""

    MAX_LENGTH = 1_000_000

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="full_text")
    text = models.TextField()

    def __str__(self) -> str:
        return str(self.post)


class Filing(models.Model):
    post = models.ForeignKey(Post, models.CASCADE, related_name="filings", db_index=False)
    activity = models.ForeignKey(Activity, models.CASCADE, related_name="filings")
    filed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "activity"], name="one_filing_per_activity")]

    def __str__(self) -> str:
        return f"{self.post} in {self.activity}"


class PublicChange(models.Model):
    """A post that is or was shared with everyone has changed since the shared snapshot was built.

    Requests correct the snapshot by these rows, and a rebuild removes those that it took in.
    """

    post_id = models.BigIntegerField()  # Not a key: the post may be gone.

    def __str__(self) -> str:
        return f"Post {self.post_id}"
