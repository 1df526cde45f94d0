"""Builds the demo through the same services that people use."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from crokodil.accounts.friends import befriend
from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import Site, User
from crokodil.accounts.people import create_user
from crokodil.demo import cast
from crokodil.exchange.starter import add_starter_catalogue, starter_links
from crokodil.knowledge import upkeep
from crokodil.knowledge.building import install_starter_pack
from crokodil.library.drafts import Draft
from crokodil.library.groups import create_group
from crokodil.library.models import Audience
from crokodil.library.paths import PathFinder
from crokodil.library.tags import TypedTag
from crokodil.recommendations import snapshots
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
        site.is_demo = site.open_signup = True
        site.save()
        add_starter_catalogue()
        User.objects.catalogue().posts.update(saved_at=timezone.now() - timedelta(days=30))
        users = _add_people()
        for goal in cast.GOALS:
            _add_goal(goal, users)
    install_starter_pack()
    upkeep.study_all()  # So that the first page has its concepts. The text model may take longer.
    snapshots.rebuild()


def _add_people() -> dict[str, User]:
    users = {
        person.username: create_user(person.username, name=person.name, teacher=person is cast.TEACHER)
        for person in (cast.TEACHER, *cast.LEARNERS)
    }
    for first, second in cast.FRIENDS:
        befriend(user=users[first], other=users[second])
        befriend(user=users[second], other=users[first])
    for name, members in cast.TEAMS.items():
        manager = cast.TEACHER.username if name == cast.CLASS_NAME else members[0]
        group = create_group(user=users[manager], name=name)
        for member in members:
            join_group(user=users[member], group=group)
    return users


def _add_goal(goal: cast.Goal, users: dict[str, User]) -> None:
    finder = PathFinder(users[goal.by], own_only=False)
    activity = finder.find(goal.path, description=goal.description, done=goal.done)
    unused = [link.draft for link in starter_links()]
    for username, label, note in goal.saves:
        found = next(draft for draft in unused if TypedTag(label) in draft.tags)
        unused.remove(found)
        draft = Draft.of(
            found.url,
            title=found.title,
            note=note,
            tags=found.tags[1:],  # The first is the school subject, which a learner would not type.
            activities=[activity.pk],
            audience=Audience.ACTIVITY if goal.path[0] in cast.TEAMS else Audience.FRIENDS,
            saved_at=timezone.now() - timedelta(weeks=goal.weeks_ago, hours=2 + 7 * len(found.url) % 100),
        )
        save_post(owner=users[username], draft=draft)
