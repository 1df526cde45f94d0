"""What an export holds."""

from collections.abc import Iterator

from django.db.models import Prefetch

from crokodil.accounts.models import User
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post, PostText
from crokodil.library.models.posts import PostQuerySet

WITH_TEXTS_AT_ONCE = 50


class Scope:
    """Somebody's library, or all that they may see in one activity and its parts."""

    def __init__(self, user: User, activity: Activity | None = None, origin: str = "") -> None:
        """`origin` is the site's own address, if it is known."""
        self.user, self.activity, self._origin = user, activity, origin
        if activity:
            self.forest = Forest(Activity.objects.at_or_below(activity).live().order_by("pk"))
            self._posts = narrow(Post.objects.visible_to(user), activity=activity)
        else:
            self.forest, self._posts = Forest.visible_to(user), user.posts.live()

    def posts(self) -> Iterator[Post]:
        """Oldest first. An upload has an address that works outside the site too."""
        for post in self._in_order(self._posts):
            if post.is_file:
                post.url = self._origin + post.url
            yield post

    def whole_posts(self) -> Iterator[Post]:
        """Oldest first, with their uploads, and in `texts` those that no upload gives again."""
        kept = PostText.objects.exclude(origin=PostText.Origin.FILE).only("post", "origin", "text")
        posts = self._posts.select_related("upload", "fetch").prefetch_related(Prefetch("texts", kept))
        return self._in_order(posts, at_once=WITH_TEXTS_AT_ONCE)

    def _in_order(self, posts: PostQuerySet, at_once: int = 500) -> Iterator[Post]:
        return posts.for_display(self.user).order_by("saved_at", "pk").iterator(chunk_size=at_once)

    def places(self, post: Post) -> list[int]:
        return [filing.activity_id for filing in post.places if filing.activity_id in self.forest]

    def activities(self) -> Iterator[tuple[Activity, int]]:
        """With their depth, parents first. Of other people's trees, a library holds only the parts in use."""
        used = set(self._posts.values_list("filings__activity", flat=True))
        wanted = {above.pk for pk in used if pk in self.forest for above in self.forest.lineage(pk)}
        for root in self.forest.children(None):
            whole = self.activity is not None or root.owner_id == self.user.pk
            yield from (row for row in self.forest.walk(root) if whole or row[0].pk in wanted)
