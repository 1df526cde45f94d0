"""What an export holds."""

from collections.abc import Iterator

from django.db.models import Prefetch

from crokodil.accounts.models import User
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post, PostText


class Scope:
    """Somebody's library, or all that they may see in one activity and its parts."""

    def __init__(self, user: User, activity: Activity | None = None) -> None:
        self.user, self.activity = user, activity
        if activity:
            self.forest = Forest(Activity.objects.at_or_below(activity).live().order_by("pk"))
            self._posts = narrow(Post.objects.visible_to(user), activity=activity)
        else:
            self.forest, self._posts = Forest.visible_to(user), user.posts.live()

    def posts(self) -> Iterator[Post]:
        """Oldest first."""
        posts = self._posts.for_display(self.user).prefetch_related(
            Prefetch("texts", PostText.objects.filter(origin=PostText.Origin.GIVEN))
        )
        return posts.order_by("saved_at", "pk").iterator(chunk_size=500)

    def places(self, post: Post) -> list[int]:
        return [filing.activity_id for filing in post.filings.all() if filing.activity_id in self.forest]

    def activities(self) -> Iterator[tuple[Activity, int]]:
        """With their depth, parents first. Of other people's trees, a library holds only the parts in use."""
        used = set(self._posts.values_list("filings__activity", flat=True))
        wanted = {above.pk for pk in used if pk in self.forest for above in self.forest.lineage(pk)}
        for root in self.forest.children(None):
            whole = self.activity is not None or root.owner_id == self.user.pk
            yield from (row for row in self.forest.walk(root) if whole or row[0].pk in wanted)
