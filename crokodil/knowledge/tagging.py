"""Concepts as typed tags."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crokodil.core.text import caseless
from crokodil.knowledge.studies import main_concepts
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Tag, TagType
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.tags import TypedTag, distinct
from recommender.knowledge.titles import plain_name

_POSTS, _SHOWN = 50, 8


class Chip(NamedTuple):
    title: str
    tag: TypedTag


def chips(titles: Sequence[str], tools: Tools) -> list[Chip]:
    kinds = tools.graph.kinds(titles) if titles and tools.graph else {}
    return [
        Chip(title, TypedTag(plain_name(title)[: Tag.MAX_LABEL // 2], kinds.get(title, TagType.TOPIC)))
        for title in titles
    ]


def chips_of(posts: PostQuerySet, tools: Tools) -> list[Chip]:
    """The main concepts of some posts of one resource."""
    return chips(
        main_concepts(list(posts.order_by("pk").values_list("pk", flat=True)[:_POSTS]), _SHOWN), tools
    )


def as_tags(found: Iterable[Chip], given: Iterable[TypedTag]) -> list[TypedTag]:
    """But for those that are given, with whatever type. "Napoleon" is given if "Napoleon Bonaparte" is."""
    taken = [f" {caseless(tag.label)} " for tag in given]

    def is_new(tag: TypedTag) -> bool:
        label = f" {caseless(tag.label)} "
        return label not in taken and not (
            tag.type == TagType.PERSON and any(label in each for each in taken)
        )

    return list(filter(is_new, distinct(chip.tag for chip in found)))
