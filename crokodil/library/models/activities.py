from typing import Any, Self

from django.db import models
from django.db.models import Q, Subquery
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group, User
from crokodil.core.subqueries import compiled_once


class _Walk(Subquery):
    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        """It expects a recursion to reach half of the site, but an array to hold ten, which is nearer."""
        return self.as_sql(compiler, connection, template=f"(SELECT unnest(ARRAY{self.template}))")


class _Descendants(_Walk):
    """The given ids and all below them. It walks from those rows only, never the whole table."""

    template = (
        "(WITH RECURSIVE tree(id) AS (SELECT * FROM (%(subquery)s) given UNION"
        " SELECT child.id FROM library_activity child JOIN tree ON child.parent_id = tree.id)"
        " SELECT id FROM tree)"
    )


class _Ancestors(_Walk):
    """The given ids and all above them."""

    template = (
        "(WITH RECURSIVE line(id) AS (SELECT * FROM (%(subquery)s) given UNION"
        " SELECT child.parent_id FROM library_activity child JOIN line ON child.id = line.id)"
        " SELECT id FROM line WHERE id IS NOT NULL)"
    )


class ActivityQuerySet(models.QuerySet["Activity"]):
    def live(self) -> Self:
        return self.filter(deleted_at=None)

    def reachable_by(self, viewer: User) -> Self:
        """The viewer's trees, their groups' trees and what is shared with them, deleted or not."""
        return self.filter(pk__in=_reachable(viewer.pk))

    def visible_to(self, viewer: User) -> Self:
        return self.reachable_by(viewer).live()

    def managed_by(self, user: User) -> Self:
        """The user's own trees, and those of the groups that they manage, deleted or not."""
        roots = Activity.objects.filter(Q(owner=user) | Q(group__in=Group.objects.managed_by(user)))
        return self.at_or_below(roots)

    def tops_of(self, group: Group) -> Self:
        """The group's root, and the activities that are shared with it."""
        return self.live().filter(Q(group=group) | Q(pk__in=group.shares.values("activity")))

    def at_or_below(self, activities: "Activity | models.QuerySet[Activity]") -> Self:
        return self.filter(pk__in=_Descendants(_ids(activities)))

    def at_or_above(self, activities: "Activity | models.QuerySet[Activity]") -> Self:
        return self.filter(pk__in=_Ancestors(_ids(activities)))


@compiled_once
def _reachable(viewer_id: int) -> models.QuerySet:
    viewer = User(pk=viewer_id)
    groups = Group.objects.of(viewer).values("pk")
    own = Activity.objects.filter(owner=viewer).values("pk")
    granted = own.union(
        Activity.objects.filter(group__in=groups).values("pk"),
        Share.objects.filter(user=viewer).values("activity"),
        Share.objects.filter(group__in=groups).values("activity"),
        all=True,
    )
    return Activity.objects.filter(pk__in=_Descendants(granted)).values("pk")


def _ids(activities: "Activity | models.QuerySet[Activity]") -> models.QuerySet:
    if isinstance(activities, Activity):
        activities = Activity.objects.filter(pk=activities.pk)
    return activities.values("pk")


class Activity(models.Model):
    """A learning goal. A tree belongs to whoever its root names: a person or a group.

    Adding an activity to somebody else's tree gives no lasting right to it, so that access ends
    with the membership or share that granted it.
    """

    MAX_NAME = 300
    MAX_DEPTH = 100

    name = models.CharField(_("name"), max_length=MAX_NAME)
    description = models.TextField(_("description"), blank=True, max_length=5000)
    done = models.BooleanField(default=False)
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="children")
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    group = models.OneToOneField(Group, models.CASCADE, null=True, blank=True, related_name="root")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    # Set to the same instant on a whole branch, which is restored together.
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)
    deleted_by = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")

    objects = ActivityQuerySet.as_manager()

    class Meta:
        verbose_name_plural = _("activities")
        constraints = [
            models.CheckConstraint(
                name="activity_has_one_of_parent_owner_group",
                condition=Q(parent__isnull=False, owner=None, group=None)
                | Q(parent=None, owner__isnull=False, group=None)
                | Q(parent=None, owner=None, group__isnull=False),
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("activity", args=[self.pk])


class Share(models.Model):
    """Lets a person or a group into an activity and everything below it."""

    activity = models.ForeignKey(Activity, models.CASCADE, related_name="shares")
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True, related_name="shares")

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="share_has_a_user_or_a_group",
                condition=Q(user=None, group__isnull=False) | Q(user__isnull=False, group=None),
            ),
            models.UniqueConstraint(fields=["activity", "user"], name="one_share_per_user"),
            models.UniqueConstraint(fields=["activity", "group"], name="one_share_per_group"),
        ]

    def __str__(self) -> str:
        return str(self.recipient)

    @property
    def recipient(self) -> User | Group:
        recipient = self.user or self.group
        assert recipient is not None
        return recipient
