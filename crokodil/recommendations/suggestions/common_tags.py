"""The commonest tags on all that a viewer sees. Their recommender has the counts; a query would take long."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from django.db.models import Q

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line
from crokodil.library.models import Tag
from crokodil.library.tag_uses import TagUse, tag_uses
from crokodil.library.tags import split_type
from crokodil.recommendations.corpus.viewpoints import recommender_for
from crokodil.recommendations.suggestions.spellings import counted_uses
from recommender.suggestions.tags import post_counts


class CommonTags:
    def __init__(self, viewer: User) -> None:
        view = recommender_for(viewer).view
        self._viewer, self._corpus, self._posts = viewer, view.corpus, post_counts(view)

    @cached_property
    def _counts(self) -> dict[int, float]:
        return {self._corpus.id_of(node): self._posts[node] for node in np.flatnonzero(self._posts).tolist()}

    def among(self, which: Q | None, limit: int, *, without: Collection[int] = ()) -> list[TagUse]:
        """Of the tags that meet `which`. Equals are in alphabetical order."""
        tags = Tag.objects.filter(which or Q(), id__among=self._counts.keys() - without)
        ranked = sorted(
            (-self._counts[pk], key, type, pk) for pk, key, type in tags.values_list("pk", "key", "type")
        )
        return counted_uses(self._viewer, [pk for *_order, pk in ranked[:limit]], self._corpus, self._posts)


def complete_tag(viewer: User, typed: str, limit: int = 8) -> list[TagUse]:
    """Tags with a word that starts as typed: the viewer's own, then the commonest that they may see."""
    type, label = split_type(typed.lstrip(' "#'))
    key = caseless(one_line(label))[: Tag.MAX_LABEL]
    which = (Q(key__startswith=key) | Q(key__contains=f" {key}")) & (Q(type=type) if type else Q())
    own = tag_uses(viewer.posts.live(), viewer, which, limit)
    if len(own) == limit:
        return own
    return own + CommonTags(viewer).among(which, limit - len(own), without=[use.id for use in own])
