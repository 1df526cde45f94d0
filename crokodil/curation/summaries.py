"""What an admin is told of links and tags. It comes only from posts that their owners share."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Count, Min, Q
from django.db.models.functions import Coalesce

from crokodil.accounts.models import User
from crokodil.library.models import Post, Resource, Tag
from crokodil.library.models.posts import Restriction
from crokodil.library.sharing import shared_posts, shared_taggings


@dataclass
class Summary:
    pk: int
    name: str
    title: str = ""
    url: str = ""
    posts: int = 0
    dead: int = 0
    marks: dict[str, int] = field(default_factory=dict)
    """How many of its posts are in the `catalogue`, `blocked` and `featured`."""


def of_links(ids: Collection[int]) -> dict[int, Summary]:
    keys = Resource.objects.filter(id__among=ids).values_list("pk", "key")
    found = {pk: Summary(pk, key) for pk, key in keys}
    curated, titled = Q(owner=User.objects.catalogue()), ~Q(title="")
    counts = {
        "catalogue": Count("pk", filter=curated),
        "blocked": Count("pk", filter=Q(restriction=Restriction.BLOCKED)),
        "is_featured": Count("pk", filter=Q(featured__isnull=False)),
    }
    best = Coalesce(Min("pk", filter=titled & curated), Min("pk", filter=titled), Min("pk"))
    posts = shared_posts().filter(resource__id__among=ids).values("resource")
    rows = list(posts.annotate(all=Count("pk"), gone=Count("pk", filter=Q(dead=True)), best=best, **counts))
    faces = Post.objects.only("title", "url").in_bulk([row["best"] for row in rows])
    for row in rows:
        summary = found[row["resource"]]
        summary.posts, summary.dead = row["all"], row["gone"]
        summary.marks = {name.removeprefix("is_"): row[name] for name in counts}  # type: ignore[literal-required]
        if face := faces.get(row["best"]):
            summary.title, summary.url = face.title, face.url
    return found


def of_tags(ids: Collection[int]) -> dict[int, Summary]:
    found = {tag.pk: Summary(tag.pk, str(tag)) for tag in Tag.objects.filter(id__among=ids)}
    taggings = shared_taggings().filter(tag__id__among=ids)
    for pk, posts in taggings.values_list("tag").annotate(Count("pk")):
        found[pk].posts = posts
    return found
