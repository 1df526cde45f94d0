"""The tags that go with a tag."""

from dataclasses import dataclass

from crokodil.accounts.models import User
from crokodil.library.tag_uses import TagUse
from crokodil.recommendations.corpus.viewpoints import recommender_for
from crokodil.recommendations.suggestions.spellings import counted_uses
from recommender.suggestions.related import related_tags
from recommender.suggestions.tags import post_counts


@dataclass(frozen=True)
class RelatedTag(TagUse):
    shared_pages: int


def related_to(viewer: User, tag: int, limit: int = 12) -> list[RelatedTag]:
    view = recommender_for(viewer).view
    shared = related_tags(view, tag, limit)
    uses = counted_uses(viewer, shared, view.corpus, post_counts(view))
    return [RelatedTag(use.id, use.tag, use.posts, shared[use.id]) for use in uses]
