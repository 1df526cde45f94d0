"""Whose profile somebody may see."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from crokodil.accounts.models import Friendship, User
from crokodil.library.models import Post


def people_visible_to(viewer: User) -> QuerySet[User]:
    """Themselves, those they know, those who asked to be friends, and the owners of posts that they see."""
    return User.objects.filter(
        Q(pk=viewer.pk)
        | Q(pk__in=viewer.acquaintances().values("pk"))
        | Q(pk__in=Friendship.objects.filter(addressee=viewer).values("requester"))
        | Exists(Post.objects.visible_to(viewer).filter(owner=OuterRef("pk")))
    )
