"""How a resource looks to one viewer: through a post of it that they may see."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, Min, Q
from django.db.models.functions import Coalesce

from crokodil.accounts.models import CATALOGUE_USERNAME, User
from crokodil.library.models import Post


@dataclass(frozen=True)
class Face:
    post: Post
    summary: str
    savers: int
    own_post: int | None


def faces(viewer: User, resources: Collection[int]) -> dict[int, Face]:
    """By resource id, leaving out those of which the viewer may see no post.

    The title is the viewer's own, else the catalogue's, else the first that anybody gave. The
    summary is from a text that came with a post, else from the page, else from a note.
    """
    curated = Q(owner__in=User.objects.filter(username=CATALOGUE_USERNAME))
    titled = ~Q(title="")
    rows = list(
        Post.objects.visible_to(viewer)
        .filter(resource__in=resources)
        .values("resource")
        .annotate(
            savers=Count("pk", filter=~curated),
            own=Min("pk", filter=Q(owner=viewer)),
            best=Coalesce(
                Min("pk", filter=titled & Q(owner=viewer)),
                Min("pk", filter=titled & curated),
                Min("pk", filter=titled),
                Min("pk"),
            ),
            described=Coalesce(
                Min("pk", filter=~Q(excerpt="")),
                Min("pk", filter=~Q(description="")),
                Min("pk", filter=~Q(note="")),
                Min("pk"),
            ),
        )
    )
    posts = Post.objects.in_bulk({row[key] for row in rows for key in ("best", "described")})
    found = {}
    for row in rows:
        described = posts[row["described"]]
        summary = described.excerpt or described.description or described.note
        found[row["resource"]] = Face(posts[row["best"]], summary, row["savers"], row["own"])
    return found
