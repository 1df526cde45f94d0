"""What a teacher puts before a class, and keeps from it."""

from collections.abc import Collection, Sequence

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts import notices
from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Notice, User
from crokodil.core.text import one_line
from crokodil.library import classes, posts
from crokodil.library.drafts import Draft
from crokodil.library.identities import resource_at
from crokodil.library.links import with_anonymous_links
from crokodil.library.models import Activity, Audience, Filing, Hiding, Post
from crokodil.usage.actions import save_post


def teaching_in(teacher: User, activity: Activity) -> QuerySet[Group]:
    return classes.classes_with(teacher, activity.pk).taught_by(teacher)


def _require_teaching_in(teacher: User, activity: Activity) -> None:
    if not teaching_in(teacher, activity).exists():
        raise PermissionDenied(_("Only the class's teachers can do that."))


@transaction.atomic
def publish(*, teacher: User, activity: Activity, links: Sequence[Draft], pinned: bool = False) -> list[Post]:
    """File links in a class's activity as the teacher's own posts."""
    _require_teaching_in(teacher, activity)
    hidings = Hiding.objects.filter(group__in=teaching_in(teacher, activity), owner=None)
    published = []
    for link in links:
        if hidings.filter(resource=resource_at(link.key)).exists():
            raise ValidationError(
                _("That link is hidden from the class. Show it again in the class’s settings.")
            )
        earlier = posts.own_post_at(teacher, link.key)
        if earlier and would_give_away(earlier, link.title):
            message = _(
                "Your post of “%s” is private, or has words that no class has seen. "
                "File it from your library."
            )
            raise ValidationError(message % earlier)
        published.append(
            save_post(owner=teacher, draft=link._replace(activities=frozenset([activity.pk]))).post
        )
    if pinned:
        activity.filings.filter(post__in=published).update(pinned=True)
    return published


def titled(teacher: User, link: Draft) -> Draft:
    """If it has no title, with that of a public post: the teacher may see others that the class does not."""
    public = Post.objects.public().unhidden(teacher).filter(resource=resource_at(link.key)).exclude(title="")
    titles = public.order_by("pk").values_list("title", flat=True)
    return link._replace(title=link.title or titles.first() or "")


def would_give_away(own: Post, title: str) -> bool:
    """Whether filing their post, for a link with this title, would show more than their classes see."""
    has_own_words = own.note or own.taggings.exists() or not (own.title_found or own.title in ("", title))
    return own.audience == Audience.PRIVATE or (bool(has_own_words) and not classes_reached(own.owner, own))


def pin(*, teacher: User, filing: Filing, pinned: bool) -> None:
    _require_teaching_in(teacher, filing.activity)
    if pinned and filing.post.audience == Audience.PRIVATE:
        raise ValidationError(_("That post is private, so the class would not see it."))
    filing.pinned = pinned
    filing.save(update_fields=["pinned"])


def pinned_in(viewer: User, activity: Activity) -> QuerySet[Post]:
    pins = activity.filings.filter(pinned=True).values("post")
    return Post.objects.visible_to(viewer).filter(pk__in=pins).order_by("pk")


def classes_reached(teacher: User, post: Post) -> list[Group]:
    """The teacher's classes that see this post."""
    taught = Group.objects.taught_by(teacher).order_by("name")
    return [group for group in taught if classes.open_to(group).filter(pk=post.pk).exists()]


@transaction.atomic
def hide(
    *, teacher: User, post: Post, groups: Collection[Group], whole_link: bool, reason: str = ""
) -> list[Hiding]:
    """From these classes. With `whole_link`, so are all other posts of its link, now and later."""
    hidings = []
    for group in groups:
        require_teacher(teacher, group)
        hiding, _is_new = group.hidings.update_or_create(
            resource_id=post.resource_id,
            owner=None if whole_link else post.owner,
            defaults={"reason": with_anonymous_links(one_line(reason)), "hidden_by": teacher},
        )
        hidings.append(hiding)
        _tell_owners(hiding, teacher)
    return hidings


def _tell_owners(hiding: Hiding, teacher: User) -> None:
    """Not of a private post, which the class never saw."""
    covered = Post.objects.covered_by(Hiding.objects.filter(pk=hiding.pk)).exclude(audience=Audience.PRIVATE)
    theirs = covered.filter(owner__in=hiding.group.learners())
    notices.send_each(theirs.values_list("owner", "pk"), Notice.Kind.HIDDEN, actor=teacher)


def show_again(*, teacher: User, hiding: Hiding) -> bool:
    """End a hiding, and return whether the class then sees what it hid."""
    require_teacher(teacher, hiding.group)
    hiding.delete()
    shown = classes.open_to(hiding.group).filter(resource=hiding.resource_id)
    return (shown.filter(owner=hiding.owner_id) if hiding.owner_id else shown).exists()


def hidden_in(teacher: User, group: Group) -> list[tuple[Hiding, Post | None]]:
    """Latest first, each with a post that the teacher would see but for it, if there still is one."""
    hidings = list(group.hidings.select_related("owner").order_by("-pk"))
    seen = Post.objects.addressed_to(teacher).filter(resource__in=group.hidings.values("resource"))
    found = {(post.resource_id, by): post for post in seen.order_by("-pk") for by in (post.owner_id, None)}
    return [(hiding, found.get((hiding.resource_id, hiding.owner_id))) for hiding in hidings]


def hidings_of(owner: User, own: Collection[Post]) -> dict[int, Hiding]:
    """By post, why the owner's classes do not see it."""
    by_resource = {post.resource_id: post.pk for post in own if post.owner_id == owner.pk}
    hidings = Hiding.objects.filter(resource__in=by_resource, group__in=Group.objects.of(owner))
    theirs = (hidings.filter(owner=owner) | hidings.filter(owner=None)).select_related("group")
    return {by_resource[hiding.resource_id]: hiding for hiding in theirs}
