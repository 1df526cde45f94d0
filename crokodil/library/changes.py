"""A post on its way to the writer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from django.db.models import QuerySet

from crokodil.core.text import one_line
from crokodil.library.models import Audience, Filing, Post, PostText, Tagging
from crokodil.library.tags import TypedTag

COLUMNS = [field.attname for field in Post._meta.concrete_fields if not field.primary_key]
_EXCERPT_LENGTH = 320
_row = attrgetter(*COLUMNS)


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
    stored_row: tuple[object, ...] = ()
    stored_choices: tuple[object, ...] = ()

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
        change.stored_row = _row(post)
        post.audience = post.chosen_audience  # The writer holds it back again, if it must.
        change.stored_choices = change._choices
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

    @property
    def _choices(self) -> tuple[object, ...]:
        post = self.post
        return post.url, post.title, post.note, post.audience, self.tags, frozenset(self.activities)

    @property
    def is_edited(self) -> bool:
        """Whether anything that an owner writes or chooses differs from what is stored.

        Deleting and restoring are not edits. Ask before writing, which may hold the audience back.
        """
        return bool(self.texts) or self._choices != self.stored_choices

    @property
    def needs_writing(self) -> bool:
        """Whether anything at all differs from what is stored, once the rulings have been applied."""
        is_rearranged = self.activities != self.stored_activities or self.tags != self.stored_tags
        return bool(self.texts) or is_rearranged or _row(self.post) != self.stored_row

    def give_title(self, title: str) -> None:
        if title != self.post.title:
            self.post.title, self.post.title_found = title, False

    def give_text(self, text: str) -> None:
        """Replace the text that came with the post, or remove it."""
        if text or self.post.excerpt:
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
