"""A recommender over exactly the posts that one viewer may see, as they are now."""

from functools import lru_cache
from itertools import chain

from crokodil.accounts.models import User
from crokodil.library.models import Post, PublicChange
from crokodil.recommendations import snapshots
from crokodil.recommendations.records import Selection
from recommender.blend import Recommender
from recommender.model import Model

MAX_CORRECTIONS = 5000
"""After a large public import, older changes wait for the rebuild instead of slowing every request."""


def recommender_for(viewer: User) -> Recommender:
    # Changes are read first. If a rebuild lands in between, we correct what is already right.
    changed = frozenset(
        PublicChange.objects.order_by("-pk").values_list("post_id", flat=True)[:MAX_CORRECTIONS]
    )
    snapshot = snapshots.current()
    public = Selection.of(Post.objects.public().filter(pk__in=changed))
    circle = Selection.of(Post.objects.in_circle_of(viewer))
    return _recommender(snapshot.file.name if snapshot else "", changed, public, circle)


@lru_cache(maxsize=64)
def _recommender(snapshot: str, changed: frozenset[int], public: Selection, circle: Selection) -> Recommender:
    """Cached by everything that it depends on, so nothing ever needs invalidating."""
    model = (snapshot and snapshots.load(snapshot)) or Model.fit([])
    return model.recommender(added=chain(public.read(), circle.read()), removed=changed)
