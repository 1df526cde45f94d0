"""The activities that one person may see, arranged in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from crokodil.accounts.models import User
from crokodil.library.models import Activity


class Row(NamedTuple):
    """An activity in an outline. Templates nest lists by `opens` and `closes`, without recursion."""

    activity: Activity
    depth: int
    opens: bool
    closes: range


class Forest:
    """An activity whose parent is not among those given counts as a root, so hidden names never show."""

    def __init__(self, activities: Iterable[Activity]) -> None:
        activities = list(activities)
        self._by_id = {activity.pk: activity for activity in activities}
        self._children: dict[int | None, list[Activity]] = defaultdict(list)
        for activity in activities:
            self.add(activity)

    @classmethod
    def visible_to(cls, viewer: User) -> "Forest":
        return cls(Activity.objects.visible_to(viewer).order_by("pk"))

    def __bool__(self) -> bool:
        return bool(self._by_id)

    def __getitem__(self, pk: int) -> Activity:
        return self._by_id[pk]

    def __contains__(self, pk: object) -> bool:
        return pk in self._by_id

    def ids(self) -> Set[int]:
        return self._by_id.keys()

    def add(self, activity: Activity) -> None:
        self._by_id[activity.pk] = activity
        self._children[activity.parent_id if activity.parent_id in self else None].append(activity)

    def children(self, parent: Activity | None) -> list[Activity]:
        return self._children[parent.pk if parent else None]

    def lineage(self, pk: int) -> list[Activity]:
        """From the root down to this activity."""
        line = [self[pk]]
        while (parent := line[-1].parent_id) is not None and parent in self:
            line.append(self[parent])
        return line[::-1]

    def path(self, pk: int) -> list[str]:
        return [activity.name for activity in self.lineage(pk)]

    def walk(self, root: Activity | None = None) -> Iterator[tuple[Activity, int]]:
        """Activities with their depth, parents first: one branch, or all of them."""
        stack = [(top, 0) for top in reversed([root] if root else self.children(None))]
        while stack:
            activity, depth = stack.pop()
            yield activity, depth
            stack.extend((child, depth + 1) for child in reversed(self.children(activity)))

    def outline(self, root: Activity | None = None) -> list[Row]:
        walked = list(self.walk(root))
        following = [depth for _, depth in walked[1:]] + [0]
        return [
            Row(activity, depth, opens=after > depth, closes=range(depth - after))
            for (activity, depth), after in zip(walked, following, strict=False)
        ]

    def choices(self) -> list[tuple[int, str]]:
        """Each by its whole path, parents first."""
        named: dict[int | None, str] = {}
        for activity, depth in self.walk():
            named[activity.pk] = f"{named[activity.parent_id]} › {activity.name}" if depth else activity.name
        return [(pk, name) for pk, name in named.items() if pk]
