"""A post on its way to the writer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import QuerySet

from crokodil.core.text import one_line
from crokodil.library.models import Audience, Filing, Post, PostText, Tagging
from crokodil.library.tags import TypedTag

_EXCERPT_LENGTH = 320


class Text(NamedTuple):
    text: str = ""
    cues: Sequence[tuple[int, float]] = ()


def excerpt_of(text: str) -> str:
    line = one_line(text[: 2 * _EXCERPT_LENGTH])
    return line if len(line) <= _EXCERPT_LENGTH else f"{line[: _EXCERPT_LENGTH - 1]}…"


@dataclass(slots=True)
class Change:
    """A post, and the tags, filings and texts that it is to have."""

    post: Post
    tags: tuple[TypedTag, ...] = ()
    activities: set[int] = field(default_factory=set)
    texts: dict[str, Text] = field(default_factory=dict)
    """By origin, only those to replace. An empty one is removed."""
    stored_tags: tuple[TypedTag, ...] = ()
    stored_activities: frozenset[int] = frozenset()
    was_public: bool = False
    was_shared: bool = False
    stored_words: tuple[object, ...] = ()

    @classmethod
    def load(cls, posts: QuerySet[Post]) -> list["Change"]:
        """Begin changes from how these posts are stored."""
        loaded = {post.pk: post for post in posts}
        if not loaded:
            return []
        tags, filed = defaultdict(list), defaultdict(set)
        taggings = Tagging.objects.filter(post__id__among=loaded).order_by("pk")
        for pk, label, type in taggings.values_list("post", "label", "tag__type"):
            tags[pk].append(TypedTag(label, type))
        for pk, activity in Filing.objects.filter(post__id__among=loaded).values_list("post", "activity"):
            filed[pk].add(activity)
        return [cls._stored(post, tuple(tags[pk]), filed[pk]) for pk, post in loaded.items()]

    @classmethod
    def _stored(cls, post: Post, tags: tuple[TypedTag, ...], activities: set[int]) -> "Change":
        change = cls(post, tags, activities, {}, tags, frozenset(activities))
        change.was_public, change.stored_words = change.is_public, change.words
        change.was_shared = change.is_shared
        post.audience = post.chosen_audience  # The writer holds it back again, if it must.
        return change

    @classmethod
    def of(cls, post: Post) -> "Change":
        """Begin a change from how this post is stored, whatever has happened since it was read."""
        [change] = cls.load(Post.objects.filter(pk=post.pk))
        return change

    @property
    def is_public(self) -> bool:
        return self.post.audience == Audience.EVERYONE

    @property
    def is_shared(self) -> bool:
        return self.post.audience != Audience.PRIVATE and not self.post.deleted_at

    @property
    def words(self) -> tuple[object, ...]:
        """All but the full texts that search looks at."""
        post = self.post
        return post.title, post.note, post.description, post.url, post.found_kind, self.tags

    def give_title(self, title: str) -> None:
        if title != self.post.title:
            self.post.title, self.post.title_found = title, False

    def give_text(self, text: str) -> None:
        """Replace the text that came with the post, or remove it."""
        self.texts[PostText.Origin.GIVEN] = Text(text)
        self.post.excerpt = excerpt_of(text)

    def forget_reading(self) -> None:
        """For a post that now points to another page."""
        post = self.post
        if post.title_found:
            self.give_title("")
        post.description, post.dead = "", False
        if not post.texts.filter(origin=PostText.Origin.FILE).exists():  # Else these are from its captions.
            post.found_kind, post.language, post.minutes = "", "", 0
        self.texts[PostText.Origin.PAGE] = Text()
