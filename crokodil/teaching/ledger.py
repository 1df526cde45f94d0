"""All that a class's teachers may know of its learners.

The dashboard, the alerts and each learner's page about themselves read nothing else.
"""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import natural
from crokodil.library import classes
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Filing, Post, Share
from crokodil.teaching.models import Goal
from crokodil.usage.models import Event
from crokodil.usage.traces import Trace


class Filed(NamedTuple):
    post: int
    owner: int
    activity: int


class Ledger:
    def __init__(self, group: Group, viewer: User | None = None, since: datetime | None = None) -> None:
        """`since` bounds the events. A `viewer` is shown only the titles of posts that they see."""
        self.group, self.viewer, self.since = group, viewer, since

    @cached_property
    def members(self) -> dict[int, User]:
        """The learners who have an account, by name."""
        return _by_name(self.group.learners())

    @cached_property
    def learners(self) -> dict[int, User]:
        """The members, and then the learners in imported logs."""
        return self.members | _by_name(self.group.guests.filter(is_teacher=False))

    @cached_property
    def parts(self) -> list[Group]:
        return sorted(self.group.parts.filter(deleted_at=None), key=lambda part: natural(part.name))

    @cached_property
    def seats(self) -> dict[int, list[int]]:
        """By the class and each of its groups, the members in it."""
        seats = Membership.objects.filter(group__in=self.parts).values_list("group", "user")
        taken = set(seats)
        inside = {part.pk: [pk for pk in self.members if (part.pk, pk) in taken] for part in self.parts}
        return {self.group.pk: list(self.members), **inside}

    @cached_property
    def forest(self) -> Forest:
        """The class's own tree comes first."""
        activities = classes.activities_of(self.group).order_by("pk")
        return Forest(sorted(activities, key=lambda activity: activity.group_id != self.group.pk))

    @cached_property
    def root(self) -> Activity:
        return self.forest.children(None)[0]

    @cached_property
    def goals(self) -> dict[int, Goal]:
        """By activity."""
        goals = self.group.goals.filter(activity__id__among=self.forest.ids()).select_related("activity")
        return {goal.activity_id: goal for goal in goals}

    def goal_over(self, activity: int) -> Goal | None:
        """Its own, or the nearest above it."""
        line = self.forest.lineage(activity) if activity in self.forest else []
        return next((self.goals[step.pk] for step in reversed(line) if step.pk in self.goals), None)

    def is_done(self, activity: int) -> bool:
        return any(step.done for step in self.forest.lineage(activity))

    @cached_property
    def tops(self) -> dict[int, list[int]]:
        """By the class and each of its groups, its own tree and those that are shared with it."""
        tops: dict[int, list[int]] = {pk: [] for pk in self.seats}
        roots = ((top.group_id, top.pk) for top in self.forest.children(None))
        for group, top in (*roots, *Share.objects.filter(group__in=tops).values_list("group", "activity")):
            if group in tops and top in self.forest:
                tops[group].append(top)
        return tops

    def assigned_to(self, activity: int) -> set[int]:
        """The members who have this activity through the class or one of its groups."""
        line = {step.pk for step in self.forest.lineage(activity)}
        return {
            pk for group, tops in self.tops.items() if line.intersection(tops) for pk in self.seats[group]
        }

    @cached_property
    def filings(self) -> QuerySet[Filing]:
        return classes.filings_of(self.group)

    @cached_property
    def filed(self) -> list[Filed]:
        return list(map(Filed._make, self.filings.values_list("post", "owner", "activity")))

    @cached_property
    def filed_below(self) -> dict[int, list[Filed]]:
        """By activity, what is filed in it and its parts."""
        lines = {pk: [step.pk for step in self.forest.lineage(pk)] for pk in self.forest.ids()}
        below: dict[int, list[Filed]] = {pk: [] for pk in lines}
        for filed in self.filed:
            for pk in lines.get(filed.activity, ()):
                below[pk].append(filed)
        return below

    def is_empty(self, activity: int) -> bool:
        """Starter links do not fill it."""
        return not any(filed.owner in self.members for filed in self.filed_below[activity])

    @cached_property
    def all_events(self) -> QuerySet[Event]:
        """Those of its learners, in its activities, that give no post away which the class cannot see."""
        public = Post.objects.public().exclude(pk__in=classes.hidden_posts(self.group))
        on_an_open_post = (
            Q(post=None)
            | Q(post__in=self.filings.values("post"))
            | Exists(public.filter(pk=OuterRef("post")))
        )
        on_an_open_link = (
            Q(resource=None)
            | Q(resource__in=self.filings.values("post__resource"))
            | Exists(public.filter(resource=OuterRef("resource")))
            | Q(action=Event.Action.RATE)
            & ~Q(text="")
            & ~Q(resource__in=self.group.hidings.values("resource"))
        )
        return (
            self.group.events.filter(on_an_open_post, on_an_open_link)
            .alias(
                # Adding 0 keeps SQLite on the class's index, and off that of each user.
                learner=F("user") + 0
            )
            .filter(learner__among=self.learners)
        )

    @property
    def events(self) -> QuerySet[Event]:
        return self.all_events.filter(at__gte=self.since) if self.since else self.all_events

    @cached_property
    def trace(self) -> Trace:
        return Trace.of(self.events)

    def posts_for(self, resources: Collection[int]) -> dict[int, Post]:
        """By resource, the first post with a title."""
        posts = classes.open_to(self.group).filter(resource__id__among=resources)
        if self.viewer:
            seen = Post.objects.visible_to(self.viewer).filter(resource__id__among=resources)
            posts = posts.filter(id__among=list(seen.values_list("pk", flat=True)))
        found = sorted(posts.only("resource", "title", "url"), key=lambda post: (bool(post.title), -post.pk))
        return {post.resource_id: post for post in found}

    def place(self, activity: int | None) -> str:
        return self.forest[activity].name if activity and activity in self.forest else _("A former activity")


def _by_name(people: QuerySet[User]) -> dict[int, User]:
    named = people.only("name", "username", "guest_of")
    return {person.pk: person for person in sorted(named, key=lambda one: (natural(str(one)), one.pk))}
