"""Activities named by their path, as the API and imported files name them."""

import itertools
from collections.abc import Container, Iterable
from functools import cached_property

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line, within
from crokodil.library.forest import Forest
from crokodil.library.models import Activity
from crokodil.library.trees import lock_for

Path = tuple[str, ...]


def check_depth(levels: int) -> None:
    if levels > Activity.MAX_DEPTH:
        raise ValidationError(_("Activities can be at most %d levels deep.") % Activity.MAX_DEPTH)


def clean_name(name: str) -> str:
    return within(Activity.MAX_NAME, one_line(name), gettext_noop("An activity's name"))


def clean_path(names: Iterable[str]) -> Path:
    path = tuple(filter(None, map(clean_name, names)))
    check_depth(len(path))
    return path


class PathFinder:
    """Finds the activity at a path, making what is missing. Use it while holding the user's lock.

    With `own_only`, a path never leads into a group's or somebody else's tree, so that an imported
    folder that happens to be named like one adds nothing there. In place of an activity to
    `avoid`, it leads to one beside it, with "(import 1)" after its name.
    """

    def __init__(self, user: User, *, own_only: bool, avoid: Container[int] = ()) -> None:
        self._avoid = avoid
        self.made: list[Activity] = []
        self.user = user
        self.forest = Forest.visible_to(user)
        self._found: dict[tuple[int | None, str], Activity] = {}
        self._by_path: dict[Path, Activity] = {}
        self._locked: set[int] = set()
        roots = sorted(self.forest.children(None), key=lambda root: root.owner_id != user.pk)
        for root in roots:
            if root.owner_id == user.pk or not own_only:
                for activity, depth in self.forest.walk(root):
                    parent = activity.parent_id if depth else None
                    self._found.setdefault((parent, caseless(activity.name)), activity)

    @cached_property
    def _seen(self) -> set[Path]:
        return {tuple(map(caseless, self.forest.path(pk))) for pk in self.forest.ids()}

    def sees(self, path: Path) -> bool:
        """Whether any activity that the user saw when first asked has this path."""
        return tuple(map(caseless, path)) in self._seen

    def find(self, path: Path, *, description: str = "", done: bool = False) -> Activity:
        """`description` and `done` are given to the last activity, if it has to be made."""
        if path not in self._by_path:
            self._by_path[path] = self._descend(path, description, done)
        return self._by_path[path]

    def _descend(self, path: Path, description: str, done: bool) -> Activity:
        parent: Activity | None = None
        for level, name in enumerate(path, 1):
            place = (parent.pk if parent else None, caseless(name))
            stem, copies = name[: Activity.MAX_NAME - 40], itertools.count(1)
            while place in self._found and self._found[place].pk in self._avoid:
                name = _("%(name)s (import %(number)d)") % {"name": stem, "number": next(copies)}
                place = (place[0], caseless(name))
            if parent and place not in self._found:
                self._lock(parent)
            if place not in self._found:
                made = Activity(name=name, parent=parent, created_by=self.user)
                made.owner = None if parent else self.user
                if level == len(path):
                    made.description, made.done = description, done
                made.save()
                self.made.append(made)
                self._locked.add(made.pk)
                self.forest.add(made)
                self._found[place] = made
            parent = self._found[place]
        assert parent is not None, "The path is empty."
        return parent

    def _lock(self, parent: Activity) -> None:
        """Lock the tree before a part is added, and take in the parts that others have added meanwhile."""
        if parent.pk not in self._locked:
            lock_for(self.user, parent)
            self._locked.add(parent.pk)
            for part in parent.children.live():
                self._found.setdefault((parent.pk, caseless(part.name)), part)
