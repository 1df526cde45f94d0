"""The operators that ask about a post's row, not its words."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from crokodil.accounts.models import User
from crokodil.library.models import Activity, Audience, Filing, Tagging
from crokodil.library.search.terms import words_in

_PLAIN_STATES = {
    "dead": Q(dead=True),
    "upload": Q(url__startswith="/"),
    "private": Q(audience=Audience.PRIVATE),
}
STATES = (*_PLAIN_STATES, "untagged", "unfiled")


@dataclass(frozen=True)
class Condition:
    operator: str
    value: str
    excluded: bool

    def __str__(self) -> str:
        return f"{self.operator}:{self.value}"

    def for_viewer(self, viewer: User) -> Q:
        holds = _saved_by(viewer, self.value) if self.operator == "by" else _in_state(viewer, self.value)
        return ~holds if self.excluded else holds


def _saved_by(viewer: User, name: str) -> Q:
    """Anybody by username, and those whom the viewer knows also by a part of their name."""
    words = set(words_in(name))
    known = [viewer, *viewer.acquaintances()]
    named = [user.pk for user in known if words and words <= set(words_in(f"{user.username} {user.name}"))]
    return Q(owner__in=named) | Q(owner__in=User.objects.named(name))


def _in_state(viewer: User, state: str) -> Q:
    if state == "untagged":
        return Q(~Exists(Tagging.objects.filter(post=OuterRef("pk"))))
    if state == "unfiled":
        visible = list(Activity.objects.visible_to(viewer).values_list("pk", flat=True))
        return Q(~Exists(Filing.objects.filter(post=OuterRef("pk"), activity__id__among=visible)))
    return _PLAIN_STATES[state]
