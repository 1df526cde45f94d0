"""Builds the demo through the same services that people use."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from crokodil.accounts.friends import befriend
from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import Group, Site, User
from crokodil.accounts.people import create_user
from crokodil.demo import cast
from crokodil.demo.history import add_history
from crokodil.exchange.starter import add_starter_catalogue, starter_links
from crokodil.knowledge import upkeep
from crokodil.knowledge.building import install_starter_pack
from crokodil.library.classes import activities_of
from crokodil.library.drafts import Draft
from crokodil.library.groups import add_part, create_group
from crokodil.library.models import Audience, Filing
from crokodil.library.paths import PathFinder
from crokodil.library.tags import TypedTag
from crokodil.recommendations.corpus import snapshots
from crokodil.teaching import alerts, comments, goals, material
from crokodil.usage import relations
from crokodil.usage.actions import save_post


def load_demo() -> None:
    """Once. Refuses a site with accounts of its own, since anybody can sign in to the demo's."""
    with transaction.atomic():
        site = Site.current()
        if site.is_demo:
            return
        if User.objects.people().exists():
            raise ValidationError(
                "This data holds a real site. Choose another CROKODIL_DATA_DIR for the demo."
            )
        site.is_demo, site.signup = True, Site.Signup.OPEN
        site.save()
        add_starter_catalogue()
        User.objects.catalogue().posts.update(saved_at=timezone.now() - timedelta(days=30))
        users = _add_people()
        group = _add_class(users)
        for goal in cast.GOALS:
            _add_goal(goal, users)
        _teach(group, users)
        add_history(group, users)
    install_starter_pack()
    upkeep.study_all()  # So that the first page has its concepts. The text model may take longer.
    snapshots.rebuild()
    relations.refresh()
    alerts.check(group)


def _add_people() -> dict[str, User]:
    users = {
        person.username: create_user(person.username, name=person.name, teacher=person is cast.TEACHER)
        for person in (cast.TEACHER, *cast.LEARNERS)
    }
    for first, second in cast.FRIENDS:
        befriend(user=users[first], other=users[second])
        befriend(user=users[second], other=users[first])
    return users


def _add_class(users: dict[str, User]) -> Group:
    teacher = users[cast.TEACHER.username]
    group = create_group(user=teacher, name=cast.CLASS_NAME)
    seats = {
        person.username: join_group(user=users[person.username], group=group) for person in cast.LEARNERS
    }
    for name, members in cast.TEAMS.items():
        part = add_part(user=teacher, whole=group, name=name)
        for member in members:
            part.memberships.create(user=users[member], through=seats[member])
    return group


def _teach(group: Group, users: dict[str, User]) -> None:
    teacher, places = users[cast.TEACHER.username], {each.name: each for each in activities_of(group)}
    for name, (statement, days, links) in cast.TARGETS.items():
        due_on = timezone.localdate() + timedelta(days)
        goals.set_goal(
            teacher=teacher,
            group=group,
            activity=places[name],
            statement=statement,
            due_on=due_on,
            links_each=links,
        )
    for (username, name), text in cast.COMMENTS.items():
        comments.add_comment(
            author=teacher, post=users[username].posts.get(filings__activity=places[name]), text=text
        )
    for filing in Filing.objects.filter(owner=teacher.pk):
        material.pin(teacher=teacher, filing=filing, pinned=True)


def _add_goal(goal: cast.Goal, users: dict[str, User]) -> None:
    finder = PathFinder(users[goal.by], own_only=False)
    activity = finder.find(goal.path, description=goal.description, done=goal.done)
    is_shared = goal.path[0] in (cast.CLASS_NAME, *cast.TEAMS)
    unused = [link.draft for link in starter_links()]
    for username, label, note in goal.saves:
        found = next(draft for draft in unused if TypedTag(label) in draft.tags)
        unused.remove(found)
        hours = 2 + is_shared * (1 + 7 * len(found.url) % 100)
        draft = Draft.of(
            found.url,
            title=found.title,
            note=note,
            tags=found.tags[1:],  # The first is the school subject, which a learner would not type.
            activities=[activity.pk],
            audience=Audience.ACTIVITY if is_shared else Audience.FRIENDS,
            saved_at=timezone.now() - timedelta(weeks=goal.weeks_ago, hours=hours),
        )
        save_post(owner=users[username], draft=draft)
