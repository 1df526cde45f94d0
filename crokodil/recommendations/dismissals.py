"""Saying "Not interested", and taking it back."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, QuerySet

from crokodil.accounts.models import User
from crokodil.library.faces import Face
from crokodil.library.models import Post
from crokodil.recommendations.articles import faces_for, offered_to
from crokodil.recommendations.models import Dismissal


def dismiss(*, learner: User, resource: int) -> None:
    learner.dismissals.get_or_create(resource_id=resource)


def undo_dismissal(*, learner: User, resource: int) -> None:
    learner.dismissals.filter(resource=resource).delete()


def dismissals_of(learner: User) -> QuerySet[Dismissal]:
    """Those whose resource the learner may still see, latest first."""
    visible = Post.objects.visible_to(learner).filter(resource=OuterRef("resource"))
    offered = offered_to(learner).filter(resource=OuterRef("resource"))
    return learner.dismissals.filter(Exists(visible) | Exists(offered)).order_by("-pk")


def with_faces(learner: User, dismissals: Sequence[Dismissal]) -> list[tuple[Dismissal, Face]]:
    seen = faces_for(learner, [one.resource_id for one in dismissals])
    return [(one, seen[one.resource_id]) for one in dismissals if one.resource_id in seen]
