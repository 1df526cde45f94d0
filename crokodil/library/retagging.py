"""Renaming and merging tags, on one person's own posts."""

from crokodil.accounts.models import User
from crokodil.library.bulk_edits import change_many
from crokodil.library.changes import Change
from crokodil.library.models import Tag, Tagging
from crokodil.library.tags import TypedTag, distinct


def rename_tag(*, owner: User, tag: Tag, to: TypedTag) -> Tag | None:
    """Return the tag that the posts now have, if the owner had any. One that they already use is merged."""
    ids = list(owner.posts.filter(taggings__tag=tag).values_list("pk", flat=True))

    def retag(changes: list[Change]) -> None:
        for change in changes:
            change.tags = distinct(to if old.identity == (tag.key, tag.type) else old for old in change.tags)

    change_many(owner, owner.posts.all(), ids, retag)
    if not ids:
        return None
    key, type = to.identity
    renamed = Tag.objects.get(key=key, type=type)
    # Writing keeps the owner's first spelling, and this is how they change it.
    Tagging.objects.filter(tag=renamed, owner=owner.pk).update(label=to.label)
    return renamed
