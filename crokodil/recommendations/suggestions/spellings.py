"""Suggested tags as the viewer would write them."""

from collections.abc import Collection

from django.db.models import Exists, Min, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from crokodil.accounts.models import User
from crokodil.library.models import Post, Tag, Tagging
from crokodil.library.tag_uses import TagUse
from crokodil.library.tags import TypedTag
from recommender.corpus import Corpus, Kind
from recommender.sparse import Floats


def seen_taggings(viewer: User) -> QuerySet[Tagging]:
    return Tagging.objects.filter(Exists(Post.objects.visible_to(viewer).filter(pk=OuterRef("post"))))


def spellings(viewer: User, tags: Collection[int]) -> dict[int, TypedTag]:
    """In the order given, leaving out those on no post that the viewer sees.

    The viewer's own spelling, else a public one, else a shared one. The first two read one post a tag,
    however common it is. The whole rule of visibility is nested too deeply for SQLite to do the same.
    """
    own = _first_label(viewer.posts.live(), owner=viewer.pk)
    public = _first_label(Post.objects.public().unhidden(viewer))
    rows = list(Tag.objects.filter(id__among=list(tags)).values_list("pk", "type", Coalesce(own, public)))
    others = seen_taggings(viewer).filter(tag__in=[pk for pk, _type, label in rows if label is None])
    shared = dict(others.values_list("tag").annotate(Min("label")))
    found = {pk: TypedTag(label or shared[pk], type) for pk, type, label in rows if label or pk in shared}
    return {pk: found[pk] for pk in tags if pk in found}


def _first_label(posts: QuerySet[Post], **which: int) -> Subquery:
    taggings = Tagging.objects.filter(Exists(posts.filter(pk=OuterRef("post"))), tag=OuterRef("pk"), **which)
    return Subquery(taggings.order_by("owner", "post").values("label")[:1])


def counted_uses(viewer: User, tags: Collection[int], corpus: Corpus, posts: Floats) -> list[TagUse]:
    """`posts` holds the counts, by node."""
    spelt = spellings(viewer, tags)
    return [TagUse(pk, tag, int(posts[corpus.node(Kind.TAG, pk)])) for pk, tag in spelt.items()]
