"""Tags for something that is being saved, from the posts that the learner may see."""

from collections import defaultdict

from crokodil.accounts.models import User
from crokodil.library.drafts import Draft
from crokodil.library.identities import resource_at
from crokodil.library.links import readable_path
from crokodil.library.listings import newest
from crokodil.library.models import Post, Tagging
from crokodil.library.posts import own_post_at
from crokodil.library.search.terms import terms_in
from crokodil.library.tag_uses import TagUse, tag_uses, tags_in
from crokodil.recommendations.viewpoints import recommender_for
from recommender.query import Query

_NEIGHBOURS = 15
_SAME_PAGE, _NAMED = 3.0, 2.0  # Against about 1 for a close neighbour.
_CONSIDERED = 200


def suggest_tags(viewer: User, draft: Draft, limit: int = 6) -> list[TagUse]:
    """Those of the same page, those that it names, those of similar pages, and then the commonest."""
    resource, own = resource_at(draft.key), own_post_at(viewer, draft.key)
    text = "\n".join([draft.title, draft.note, readable_path(draft.url), own.description if own else ""])
    found = recommender_for(viewer).recommend(Query(topic=text), limit=_NEIGHBOURS, method="content")
    closeness = {item.resource: item.score for item in found} | {resource or 0: _SAME_PAGE}
    near = Post.objects.visible_to(viewer).filter(resource__in=closeness)

    scores = defaultdict[int, float](float)
    for tag, tagged in Tagging.objects.filter(post__in=near).values_list("tag", "post__resource").distinct():
        scores[tag] += closeness[tagged]
    usual = tags_in(newest(Post.objects.live(), seen_by=viewer), viewer, limit=_CONSIDERED)
    candidates = {use.id: use for use in [*usual, *tag_uses(near, viewer, limit=_CONSIDERED)]}
    said, given = set(terms_in(text)), {tag.identity for tag in draft.tags}

    def score(use: TagUse) -> float:
        words = set(terms_in(use.tag.label))
        return scores[use.id] + _NAMED * bool(words and words <= said)

    fresh = [use for use in candidates.values() if use.tag.identity not in given]
    fitting = sorted(filter(score, fresh), key=score, reverse=True)
    return fitting[:limit] or fresh[: limit // 2]
