"""What learners' use of a resource says about it. That needs no text, so it works for any kind."""

from collections.abc import Iterable
from typing import NamedTuple

from crokodil.accounts.models import User
from crokodil.library.faces import Face, faces
from crokodil.library.models import Post
from crokodil.recommendations.interests import Learner

_CONSIDERED = 60


class Step(NamedTuple):
    post: Post
    is_direct: bool
    """Somebody went straight on to it. Otherwise it is only much in use at present."""


class Habits(NamedTuple):
    used_with: list[Face]
    opened_next: list[Step]
    topic_group: list[Face]

    def without_repeats(self, length: int = 4) -> "Habits":
        """For a page, on which the first two stand side by side."""
        following = [step for step in self.opened_next if step.is_direct][: length - 1]
        shown = {step.post.resource_id for step in following}
        others = [face for face in self.used_with if face.post.resource_id not in shown]
        return Habits(others[:length] or self.used_with[:length], following, self.topic_group)


def habits_around(viewer: User, resource: int, limit: int = 10) -> Habits:
    """Only resources that the viewer may see. What their classes did comes before what the site did."""
    learner = Learner(viewer)
    together = _distinct(pk for each in learner.usage for pk, _score in each.used_with(resource))
    steps = [step for each in learner.usage for step in each.opened_next(resource)]
    group = next(filter(None, (each.group_of(resource)[:_CONSIDERED] for each in learner.usage)), [])
    if not (wanted := {*together, *(step.resource for step in steps), *group} - {resource}):
        return Habits([], [], [])
    seen = faces(viewer, wanted - learner.dismissed.keys())
    direct = {step.resource for step in steps if step.moves} & seen.keys()
    following = _distinct(step.resource for step in steps) if direct else []
    return Habits(
        [seen[pk] for pk in together if pk in seen][:limit],
        [Step(seen[pk].post, pk in direct) for pk in following if pk in seen][:limit],
        [seen[pk] for pk in group if pk in seen][:limit],
    )


def _distinct(resources: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(resources))
