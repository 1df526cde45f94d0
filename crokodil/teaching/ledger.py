"""All that a class's teachers may know of its learners.

The dashboard, the alerts and each learner's page about themselves read nothing else.
"""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import natural
from crokodil.library import classes
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Audience, Filing, Post, Share
from crokodil.teaching.models import Goal
from crokodil.usage.models import Event
from crokodil.usage.outcomes import Outcome, judge, steps_of
from crokodil.usage.traces import Mask, Trace, did, read
from recommender.sparse import ABSENT, Ints


class Filed(NamedTuple):
    post: int
    owner: int
    activity: int
    resource: int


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
        """The members, and then the learners in imported logs and the guests of locked members."""
        logged = self.group.guests.exclude(stands_in_for__isnull=False).filter(is_teacher=False)
        seated = self.group.memberships.exclude(user__stands_in_for=None)
        guests: QuerySet = logged.values("pk").union(seated.values("user"), all=True)
        return self.members | _by_name(User.objects.filter(pk__in=guests))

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
        return list(map(Filed._make, self.filings.values_list("post", "owner", "activity", "post__resource")))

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
    def trace(self) -> Trace:
        """The period's events."""
        return self.trace_of(Q(at__gte=self.since) if self.since else Q())

    def trace_of(self, condition: Q) -> Trace:
        """The one gate for events: those of the class's learners that give no post away which it cannot see.

        That is decided once for each post and link. In SQL, it would be for each event.
        """
        rows = read(self.group.events.filter(condition))
        is_open = self.are_open(rows["resource"])
        if len(unposted := rows["id"][~is_open & did(rows, Event.Action.RATE)]):
            articles = Event.objects.filter(id__among=unposted.tolist()).exclude(text="")
            allowed = articles.exclude(resource__in=self.group.hidings.values("resource"))
            is_open |= np.isin(rows["id"], list(allowed.values_list("pk", flat=True)))
        is_open &= self._open(rows["post"], "id", {filed.post for filed in self.filed})
        return Trace.of(rows.compress(is_open & np.isin(rows["user"], list(self.learners))))

    def are_open(self, resources: Ints) -> Mask:
        """Whether the class sees a post of each."""
        return self._open(resources, "resource__id", {filed.resource for filed in self.filed})

    def _open(self, ids: Ints, field: str, filed: set[int]) -> Mask:
        distinct, places = np.unique(ids, return_inverse=True)
        wanted, known = distinct.tolist(), {ABSENT, *filed}
        if others := [pk for pk in wanted if pk not in known]:
            known.update(self._public(**{f"{field}__among": others}).values_list(field, flat=True))
        return np.array([pk in known for pk in wanted], bool)[places]

    def _public(self, **among: Collection[int]) -> QuerySet[Post]:
        """Asked for by what they are not, or SQLite would go through all public posts."""
        others = [audience for audience in Audience if audience != Audience.EVERYONE]
        posts = Post.objects.live().filter(**among).exclude(audience__in=others)
        return posts.exclude(pk__in=classes.hidden_posts(self.group))

    def events(self, ids: Collection[int]) -> dict[int, Event]:
        """By id, those that pass the gate."""
        allowed = self.trace_of(Q(id__among=ids))["id"].tolist()
        return {event.pk: event for event in Event.objects.filter(id__among=allowed)}

    def outcomes(self, trace: Trace) -> dict[int, Outcome]:
        """Judge the searches among these events, by nothing but what has passed the gate."""
        if not len(steps := steps_of(trace)):
            return {}
        used = self.posts_for(np.unique(steps["resource"]).tolist())
        return judge(steps, {resource: post.title for resource, post in used.items()})

    def posts_for(self, resources: Collection[int]) -> dict[int, Post]:
        """By resource, the first post with a title that the class sees."""
        wanted = set(resources)
        ids = [filed.post for filed in self.filed if filed.resource in wanted]
        ids += self._public(resource__id__among=wanted).values_list("pk", flat=True)
        posts = Post.objects.visible_to(self.viewer) if self.viewer else Post.objects.all()
        found = posts.filter(id__among=ids).only("resource", "title", "url")
        return {
            post.resource_id: post for post in sorted(found, key=lambda post: (bool(post.title), -post.pk))
        }

    def place(self, activity: int | None) -> str:
        return self.forest[activity].name if activity and activity in self.forest else _("A former activity")


def _by_name(people: QuerySet[User]) -> dict[int, User]:
    named = people.only("name", "username", "guest_of")
    return {person.pk: person for person in sorted(named, key=lambda one: (natural(str(one)), one.pk))}
