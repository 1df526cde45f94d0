"""What a class adds to a page of posts."""

from collections.abc import Collection
from dataclasses import dataclass

from crokodil.accounts.models import Group, User
from crokodil.library.classes import classes_with
from crokodil.library.models import Activity, Hiding, Post
from crokodil.teaching import comments, goals, material
from crokodil.teaching.models import Comment
from crokodil.usage.scopes import Scope


@dataclass(frozen=True)
class Marks:
    """By post."""

    comments: dict[int, list[Comment]]
    hidings: dict[int, Hiding]

    @classmethod
    def on(cls, viewer: User, posts: Collection[Post]) -> "Marks":
        return cls(comments.comments_on(viewer, posts), material.hidings_of(viewer, posts))


@dataclass(frozen=True)
class Lesson:
    """An activity of one or more of the viewer's classes."""

    taught: list[Group]
    scope: Scope | None
    goals: list[goals.Progress]
    pinned: list[Post]

    @classmethod
    def at(cls, viewer: User, activity: Activity) -> "Lesson | None":
        if not (groups := list(classes_with(viewer, activity.pk))):
            return None
        taught = list(Group.objects.taught_by(viewer).filter(pk__in=[group.pk for group in groups]))
        scope, progress = Scope.at(viewer, activity), goals.progress_in(viewer, activity, groups)
        return cls(taught, scope, progress, list(material.pinned_in(viewer, activity)))
