"""Teachers' comments on posts, and their owners' answers."""

from collections import defaultdict
from collections.abc import Collection

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.accounts import notices
from crokodil.accounts.models import Group, Notice, User
from crokodil.core.text import paragraphs, within
from crokodil.library import classes
from crokodil.library.links import with_anonymous_links
from crokodil.library.models import Audience, Post
from crokodil.teaching.models import Comment


def _readable(viewer: User) -> QuerySet[Comment]:
    """Only for posts that the viewer sees."""
    theirs = Q(post__owner=viewer) | Q(group__in=Group.objects.taught_by(viewer))
    return Comment.objects.filter(theirs | Q(for_class=True, group__in=Group.objects.of(viewer)))


def comments_on(viewer: User, seen: Collection[Post]) -> dict[int, list[Comment]]:
    """By post, oldest first."""
    found = defaultdict(list)
    for comment in _readable(viewer).filter(post__in=seen).select_related("author").order_by("pk"):
        found[comment.post_id].append(comment)
    return dict(found)


def mark_read(viewer: User, post: Post) -> None:
    viewer.notices.filter(kind=Notice.Kind.COMMENT, subject=post.pk).update(is_read=True)


def class_for(teacher: User, post: Post) -> Group | None:
    """A class of the teacher's in which the post's owner has filed it. It may be hidden there."""
    taught = Group.objects.taught_by(teacher).filter(pk__in=Group.objects.of(post.owner)).order_by("pk")
    filed = (
        group for group in taught if post.filings.filter(activity__in=classes.activities_of(group)).exists()
    )
    return None if post.audience == Audience.PRIVATE else next(filed, None)


def may_answer(user: User, post: Post) -> bool:
    return post.owner_id == user.pk and _last_to_owner(post) is not None


def _last_to_owner(post: Post) -> Comment | None:
    others = post.comments.filter(group__in=Group.objects.of(post.owner)).exclude(author=post.owner)
    return others.order_by("pk").last()


def add_comment(*, author: User, post: Post, text: str, for_class: bool = False) -> Comment:
    """Sending the same twice adds it once."""
    text = within(Comment.MAX_LENGTH, with_anonymous_links(paragraphs(text)), gettext_noop("The comment"))
    if not text:
        raise ValidationError(_("Write a comment first."))
    if group := class_for(author, post):
        to = post.owner
    elif post.owner == author and (answered := _last_to_owner(post)):
        group, to, for_class = answered.group, answered.author, False
    else:
        raise PermissionDenied(_("Only the class's teachers can do that."))
    last = post.comments.order_by("pk").last()
    if last and (last.author_id, last.text, last.for_class) == (author.pk, text, for_class):
        return last
    notices.send([to], Notice.Kind.COMMENT, actor=author, subject=post.pk)
    return post.comments.create(group=group, author=author, text=text, for_class=for_class)


def removable_by(user: User) -> QuerySet[Comment]:
    return Comment.objects.filter(Q(author=user) | Q(group__in=Group.objects.taught_by(user)))
