"""LeavePostOut and LeaveRTOut (Anjorin et al. 2012): hide one thing, and ask for its resource.

LeavePostOut as published leaves the post's filings, which tie the user to the answer. The strict form
hides them too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from recommender.blend import Recommender
from recommender.corpus import Part, Post
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.trials import Trial
from recommender.model import Model
from recommender.query import Activities, Filing
from recommender.words import split_words

Pair = tuple[int, int]
"""A resource and a tag."""


@dataclass(frozen=True)
class LeaveOut:
    data: Folksonomy
    labels: Mapping[int, str]
    """By tag."""
    by_tag: bool = False
    seed: int = 0

    @cached_property
    def posts(self) -> list[Post]:
        """Those that LeavePostOut can hide."""
        posts = (post for own in self.data.posts_of.values() for post in own)
        return [post for post in posts if post.tags or not self.by_tag]

    @cached_property
    def pairs(self) -> Mapping[Pair, Sequence[Post]]:
        """Those that LeaveRTOut can hide, each with the posts that assign it."""
        pairs = defaultdict(list)
        for post in self.data.posts:
            for tag in post.tags:
                pairs[post.resource, tag].append(post)
        return {pair: posts for pair, posts in pairs.items() if any(post.user is not None for post in posts)}

    def post_trials(self, posts: Iterable[Post], *, strict: bool) -> Iterator[Trial]:
        """Asked by tag, the query is one of the post's tags, drawn at random."""
        random = Random(self.seed)
        for post in posts:
            tag = random.choice(sorted(post.tags)) if self.by_tag else None
            activities = self.data.activities
            if strict:
                activities = replace(
                    activities, filings=[f for f in activities.filings if not _is_of(f, post)]
                )
            yield self._trial(self._model.recommender(removed=[post.id]), post, None, tag, activities)

    def pair_trials(self, pairs: Iterable[Pair]) -> Iterator[Trial]:
        """One for each user who assigned the tag. A post goes with its last tag; its filings stay."""
        for resource, tag in pairs:
            posts = self.pairs[resource, tag]
            left = {post.id: self._without(post, tag) for post in posts if len(post.tags) > 1}
            added = [Part.of(list(left.values()))] if left else []
            recommender = self._model.recommender(added, removed=[post.id for post in posts])
            for post in posts:
                if post.user is not None:
                    yield self._trial(recommender, post, left.get(post.id), tag, self.data.activities)

    @cached_property
    def _model(self) -> Model:
        return Model.fit(self.data.posts)

    def _trial(
        self, recommender: Recommender, post: Post, rest: Post | None, tag: int | None, activities: Activities
    ) -> Trial:
        assert post.user is not None
        others = [own for own in self.data.posts_of[post.user] if own.id != post.id]
        seen = replace(self.data, posts=[*others, rest] if rest else others, activities=activities)
        if self.by_tag and tag is not None:
            query = seen.tag_query(tag, self.labels.get(tag, ""))
        else:
            query = seen.user_query(post.user)
        return Trial(post.user, recommender, query, seen.owned(post.user) - {post.resource}, [post.resource])

    def _without(self, post: Post, tag: int) -> Post:
        """A tag's label is a line of the post's text, where the content methods would still find it."""
        lines, words = post.text.split("\n"), split_words(self.labels.get(tag, ""))
        if places := [place for place, line in enumerate(lines) if split_words(line) == words]:
            del lines[places[-1]]
        return replace(post, tags=[other for other in post.tags if other != tag], text="\n".join(lines))


def _is_of(filing: Filing, post: Post) -> bool:
    return (filing.user, filing.resource) == (post.user, post.resource)
