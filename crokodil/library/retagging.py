"""Renaming and merging tags, on one person's own posts."""

from django.db import transaction

from crokodil.accounts.models import User
from crokodil.core.turns import taking_turns
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.models import Tag, Tagging
from crokodil.library.tags import TypedTag, distinct

_BATCH = 50  # A post's whole text is indexed again with its tags.


def rename_tag(*, owner: User, tag: Tag, to: TypedTag) -> Tag | None:
    """Return the tag that the posts now have, if the owner had any. One that they already use is merged."""
    ids = list(owner.posts.filter(taggings__tag=tag).values_list("pk", flat=True))
    for start in taking_turns(range(0, len(ids), _BATCH)):
        with transaction.atomic():
            writer.lock(owner)
            changes = Change.load(owner.posts.filter(pk__in=ids[start : start + _BATCH]))
            for change in changes:
                change.tags = distinct(
                    to if old.identity == (tag.key, tag.type) else old for old in change.tags
                )
            writer.write(owner, changes)
    if not ids:
        return None
    key, type = to.identity
    renamed = Tag.objects.get(key=key, type=type)
    # Writing keeps the owner's first spelling, and this is how they change it.
    Tagging.objects.filter(tag=renamed, owner=owner.pk).update(label=to.label)
    return renamed
