"""Stored posts as the recommender reads them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from crokodil.accounts.models import CATALOGUE_USERNAME, User
from crokodil.library import links
from crokodil.library.models import Post, Tagging
from recommender import corpus

_BATCH = 2000


def read_posts(revisions: Sequence[tuple[int, int]]) -> Iterator[corpus.Post]:
    """Read posts by (id, revision), in order of id.

    One that changed after it was listed is left out: it may no longer be visible, and whoever
    listed it will hear of the change.
    """
    catalogue = User.objects.filter(username=CATALOGUE_USERNAME).values_list("pk", flat=True).first()
    for start in range(0, len(revisions), _BATCH):
        listed = dict(revisions[start : start + _BATCH])
        tags = defaultdict(list)
        taggings = Tagging.objects.filter(post__in=listed).order_by("pk")
        for post, tag, label in taggings.values_list("post", "tag", "label"):
            tags[post].append((tag, label))
        fields = "pk", "revision", "owner", "resource", "url", "title", "note", "full_text__text"
        for pk, revision, owner, resource, url, title, note, text in (
            Post.objects.filter(pk__in=listed).order_by("pk").values_list(*fields)
        ):
            if revision == listed[pk]:
                labels = [label for _, label in tags[pk]]
                yield corpus.Post(
                    id=pk,
                    user=None if owner == catalogue else owner,
                    resource=resource,
                    tags=[tag for tag, _ in tags[pk]],
                    text="\n".join([title or links.readable(url), *labels, note, text or ""]),
                )
