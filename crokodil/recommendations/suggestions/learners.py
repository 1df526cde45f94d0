"""People whose posts, as far as the viewer sees them, are like the viewer's own."""

from dataclasses import dataclass

from crokodil.accounts.models import User
from crokodil.library.models import Post
from crokodil.library.tag_uses import TagUse
from crokodil.recommendations.corpus.viewpoints import recommender_for
from crokodil.recommendations.suggestions.spellings import seen_taggings, spellings
from recommender.suggestions.learners import Likeness, similar_learners

Pairs = set[tuple[int, int]]


@dataclass(frozen=True)
class SimilarLearner:
    person: User
    tags: list[TagUse]
    pages: list[Post]
    """The viewer's own posts of pages that both saved."""


def learners_like(viewer: User, limit: int = 6) -> list[SimilarLearner]:
    found = similar_learners(recommender_for(viewer).view, viewer.pk, 2 * limit)  # Some may be left out.
    people = User.objects.people().filter(is_active=True).in_bulk([like.user for like in found])
    tags, pages = {pk for like in found for pk in like.tags}, {pk for like in found for pk in like.resources}
    tagged, saved = _still_seen(viewer, list(people), tags, pages)
    uses = {pk: TagUse(pk, tag, 0) for pk, tag in spellings(viewer, tags).items()}
    own = {post.resource_id: post for post in viewer.posts.live().filter(resource__in=pages)}

    def shown(like: Likeness) -> SimilarLearner:
        return SimilarLearner(
            people[like.user],
            [uses[pk] for pk in like.tags if pk in uses and (like.user, pk) in tagged],
            [own[pk] for pk in like.resources if pk in own and (like.user, pk) in saved],
        )

    learners = (shown(like) for like in found if like.user in people)
    return [learner for learner in learners if learner.tags or learner.pages][:limit]


def _still_seen(viewer: User, people: list[int], tags: set[int], pages: set[int]) -> tuple[Pairs, Pairs]:
    """Who has which tag, and who has which page. The engine can lag behind a very large change."""
    taggings = seen_taggings(viewer).filter(owner__in=people, tag__in=tags)
    posts = Post.objects.visible_to(viewer).filter(owner__in=people, resource__in=pages)
    return set(taggings.values_list("owner", "tag").distinct()), set(posts.values_list("owner", "resource"))
