"""Posts that a search means, though they lack its words."""

from crokodil.accounts.models import User
from crokodil.knowledge.models import Services
from crokodil.library.listings import Listing
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import Results
from crokodil.recommendations.interests import Learner

ENOUGH = 10
"""A search that finds fewer posts by its words is filled up to this."""
_QUESTION, _ANSWERED, _ADDED_TO_A_QUESTION = 4, 25, 5  # In words, posts and posts.
_TRIED_FIRST, _CONSIDERED, _BEHIND_THE_BEST = 100, 5000, 0.25


def may_add_to(results: Results) -> bool:
    """Only to plain words. Whoever types quotes, a minus or an operator wants just that."""
    listing = results.listing
    return bool(
        results.query.words and listing.is_whole and _room(results) and Services.current().model_version
    )


def _room(results: Results) -> int:
    """Any long text has all the words of a question somewhere, so those that do are no answer yet."""
    found = len(results.listing.first)
    is_question = len(results.query.words.split()) >= _QUESTION and found <= _ANSWERED
    return max(ENOUGH - found, _ADDED_TO_A_QUESTION * is_question)


def by_meaning(viewer: User, posts: PostQuerySet, results: Results, *, own: bool = False) -> Listing:
    """Of these posts, one for each of the nearest resources that the words did not find."""
    if not may_add_to(results):
        return Listing([])
    learner = Learner(viewer)
    about = learner.tools.topic(results.query.words)
    nearest = learner.recommender.content.meaning.nearest(about, _CONSIDERED)
    found = set(Post.objects.filter(id__among=results.listing.first).values_list("resource", flat=True))
    posts = posts.visible_to(viewer)
    near = _of_the_nearest(posts.filter(owner=viewer) if own else posts, list(nearest))
    least = max((nearest[resource] for _pk, resource in near), default=0) - _BEHIND_THE_BEST
    rows = [(pk, resource) for pk, resource in near if resource not in found and nearest[resource] >= least]
    listing = Listing([pk for pk, _resource in sorted(rows, key=lambda row: (-nearest[row[1]], row))])
    listing = listing.one_per_resource(viewer)
    return Listing(listing.first[: _room(results)], others=listing.others)


def _of_the_nearest(posts: PostQuerySet, resources: list[int]) -> list[tuple[int, int]]:
    """Posts and their resources. Unless a filter leaves few, the very nearest are enough."""
    near = list(posts.filter(resource__id__among=resources[:_TRIED_FIRST]).values_list("pk", "resource"))
    if len({resource for _pk, resource in near}) < ENOUGH and (farther := resources[_TRIED_FIRST:]):
        near += posts.filter(resource__id__among=farther).values_list("pk", "resource")
    return near
