"""Renaming and merging tags, on one person's own posts."""

from typing import NamedTuple

from crokodil.accounts.models import User
from crokodil.library.bulk_edits import change_many
from crokodil.library.changes import Change
from crokodil.library.models import Tag, Tagging
from crokodil.library.tags import TypedTag, distinct


class Renaming(NamedTuple):
    tag: Tag
    """The one that the posts have now."""
    changed: int
    """Without deleted posts, which are changed too."""


def rename_tag(*, owner: User, tag: Tag, to: TypedTag) -> Renaming | None:
    """Rename a tag, or merge it into one that the owner uses. Return None if no post of theirs has it."""
    tagged = owner.posts.filter(taggings__tag=tag)
    if not tagged.live().exists():
        return None
    ids, changed = list(tagged.values_list("pk", flat=True)), 0

    def retag(changes: list[Change]) -> None:
        nonlocal changed
        for change in changes:
            change.tags = distinct(to if old.identity == (tag.key, tag.type) else old for old in change.tags)
            changed += change.is_edited and not change.post.deleted_at

    change_many(owner, owner.posts.all(), ids, retag)
    key, type = to.identity
    renamed = Tag.objects.get(key=key, type=type)
    # Writing keeps the owner's first spelling, and this is how they change it.
    Tagging.objects.filter(tag=renamed, owner=owner.pk).update(label=to.label)
    return Renaming(renamed, changed)
