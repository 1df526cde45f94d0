"""Tags as people type them: `photosynthesis, person:Marie Curie, "Paris, Texas"`."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.core.text import caseless, one_line, within
from crokodil.library.models import Post, Tag, TagType

MAX_TYPED = 50_000
_COMMAS = ",，、"
_QUOTED_OR_COMMA = re.compile(rf'((?:^|(?<=[{_COMMAS}])) *"(?:[^"]|"")*+")|[{_COMMAS}]')


def split_type(typed: str) -> tuple[str | None, str]:
    """Only a type's name is a prefix, so `ratio 1:2` has no type."""
    prefix, colon, rest = typed.partition(":")
    type = prefix.strip().lower()
    return (type, rest) if colon and type in TagType.values else (None, typed)


def identities_named(typed: str) -> set[tuple[str, str]]:
    """`person:Curie` names one tag, and `Curie` that of every type."""
    type, label = split_type(typed)
    return {(caseless(one_line(label)), each) for each in ([type] if type else TagType.values)}


def tags_named(typed: str) -> QuerySet[Tag]:
    keys, types = zip(*identities_named(typed), strict=True)
    return Tag.objects.filter(key=keys[0], type__in=types)


@dataclass(frozen=True)
class TypedTag:
    label: str
    type: str = TagType.TOPIC

    @classmethod
    @lru_cache(maxsize=20_000)
    def of(cls, label: str, type: str = TagType.TOPIC) -> "TypedTag":
        """Tidy and check a label from outside."""
        label = one_line(label)
        within(Tag.MAX_LABEL, max(label, caseless(label), key=len), gettext_noop("A tag"))
        if type not in TagType.values:
            message = _("“%(type)s” is not a tag type. Use one of: %(types)s.")
            raise ValidationError(message % {"type": type, "types": ", ".join(TagType.values)})
        return cls(label, type)

    @classmethod
    @lru_cache(maxsize=20_000)  # An imported file names the same tags over and over.
    def parse(cls, typed: str) -> "TypedTag":
        type, label = split_type(typed)
        return cls.of(label, type or TagType.TOPIC)

    @cached_property
    def identity(self) -> tuple[str, str]:
        return caseless(self.label), self.type

    @property
    def typed(self) -> str:
        """What `parse` reads as this tag."""
        is_plain = not (split_type(self.label)[0] or self.label.startswith("#"))
        return self.label if self.type == TagType.TOPIC and is_plain else f"{self.type}:{self.label}"

    def __str__(self) -> str:
        """As it is typed into a list of tags."""
        typed = self.typed
        if any(comma in typed for comma in _COMMAS) or typed.startswith('"'):
            return '"' + typed.replace('"', '""') + '"'
        return typed


def distinct(tags: Iterable[TypedTag]) -> tuple[TypedTag, ...]:
    """Drop empty labels, and keep the first spelling of each tag."""
    first: dict[tuple[str, str], TypedTag] = {}
    for tag in tags:
        if tag.label:
            first.setdefault(tag.identity, tag)
    return tuple(first.values())


def split_tags(typed: str) -> list[str]:
    """Split a typed list into its tags, each as it was typed."""
    line = within(MAX_TYPED, one_line(typed), gettext_noop("The list of tags"))
    if not line.isascii():
        line = _QUOTED_OR_COMMA.sub(lambda found: found[1] or ",", line)
    items = next(csv.reader([line], skipinitialspace=True))
    parts = (item[1:].split(" #") if item.startswith("#") else [item] for item in items)  # "#bio #cells"
    return list(chain.from_iterable(parts))


def parse_tags(typed: str) -> tuple[TypedTag, ...]:
    return distinct(map(TypedTag.parse, split_tags(typed)))


def format_tags(tags: Iterable[TypedTag]) -> str:
    return ", ".join(map(str, tags))


def tags_of(post: Post) -> tuple[TypedTag, ...]:
    taggings = post.labels if hasattr(post, "labels") else post.taggings.select_related("tag").order_by("pk")
    return tuple(TypedTag(tagging.label, tagging.tag.type) for tagging in taggings)
