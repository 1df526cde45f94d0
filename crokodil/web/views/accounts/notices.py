from collections.abc import Iterator
from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from crokodil.accounts.models import Group, Notice, User
from crokodil.library.models import Activity, Post, Resource
from crokodil.library.models.posts import Restriction
from crokodil.teaching.material import hidings_of
from crokodil.web.http import Request

_SHOWN = 100
_BLOCKED_NAMED = 5


class Line(NamedTuple):
    notice: Notice
    text: str
    url: str


@require_safe
def index(request: Request) -> HttpResponse:
    user = request.user
    notices = list(user.notices.select_related("actor").order_by("-at", "-pk")[:_SHOWN])
    if notices:
        user.notices.filter(is_read=False, at__lte=notices[0].at).update(is_read=True)
    return render(request, "account/notices.html", {"lines": list(_lines(user, notices))})


def _lines(user: User, notices: list[Notice]) -> Iterator[Line]:
    """One about something that the user no longer sees is left out."""
    subjects = [notice.subject for notice in notices]
    activities = Activity.objects.visible_to(user).in_bulk(subjects)
    posts = Post.objects.addressed_to(user).in_bulk(subjects)
    links = Resource.objects.in_bulk(subjects)
    unhidden = set(Post.objects.visible_to(user).filter(pk__in=posts).values_list("pk", flat=True))
    hidden = hidings_of(user, posts.values())
    groups = Group.objects.of(user).in_bulk(subjects)
    for notice in notices:
        person, pk = notice.actor, notice.subject
        match notice.kind:
            case Notice.Kind.FRIEND_REQUEST:
                yield Line(
                    notice,
                    _("%s wants to be friends.") % person.distinct_name,
                    f"{reverse('people')}#friends",
                )
            case Notice.Kind.NEW_FRIEND:
                yield Line(notice, _("You and %s are friends.") % person, person.get_absolute_url())
            case Notice.Kind.NEW_PASSWORD:
                yield Line(
                    notice, _("%s gave you a new password.") % person, reverse("account_change_password")
                )
            case Notice.Kind.NEW_CLASS if pk in groups:
                text = _(
                    "%(person)s made “%(group)s” a class. From now on, its teachers see what you search for, "
                    "open and rate in its activities."
                )
                yield Line(
                    notice, text % {"person": person, "group": groups[pk]}, groups[pk].get_absolute_url()
                )
            case Notice.Kind.REPORT if user.is_staff:
                yield Line(
                    notice, _("A post has been reported."), reverse("admin:curation_report_changelist")
                )
            case Notice.Kind.WITHHELD if pk in posts:
                yield Line(
                    notice,
                    _("An admin keeps “%s” from everybody else.") % posts[pk],
                    posts[pk].get_absolute_url(),
                )
            case Notice.Kind.BLOCKED:
                yield from _blocked(notice, user)
            case Notice.Kind.EDITED if pk in posts:
                yield Line(notice, _("An admin has edited “%s”.") % posts[pk], posts[pk].get_absolute_url())
            case Notice.Kind.DELETED:
                yield Line(notice, _deleted(links.get(pk)), reverse("library"))
            case Notice.Kind.UNFILED if pk in posts:
                text = _(
                    "An admin has deleted an activity in which you had filed posts, such as “%s”. "
                    "They are still in your library."
                )
                yield Line(notice, text % posts[pk], posts[pk].get_absolute_url())
            case Notice.Kind.SHARE if pk in activities:
                text = _("%(person)s shared “%(activity)s” with you.") % {
                    "person": person,
                    "activity": activities[pk],
                }
                yield Line(notice, text, activities[pk].get_absolute_url())
            case Notice.Kind.MOVED_OUT if pk in activities:
                text = _(
                    "%(person)s moved an activity out of “%(activity)s”. "
                    "Any posts that you had filed in it are still here."
                ) % {"person": person, "activity": activities[pk]}
                yield Line(notice, text, activities[pk].get_absolute_url())
            case Notice.Kind.COMMENT if pk in posts:
                text = _("%(person)s commented on “%(post)s”.") % {"person": person, "post": posts[pk]}
                yield Line(notice, text, reverse("post_comments", args=[pk]))
            case Notice.Kind.HIDDEN if pk in hidden:
                text = _("%(person)s hid “%(post)s” from the class.") % {"person": person, "post": posts[pk]}
                yield Line(notice, text, posts[pk].get_absolute_url())
            case Notice.Kind.MATERIAL if pk in unhidden:
                text = _("%(person)s added “%(post)s”, which may be what you were looking for.")
                yield Line(notice, text % {"person": person, "post": posts[pk]}, posts[pk].get_absolute_url())


def _blocked(notice: Notice, user: User) -> Iterator[Line]:
    posts = user.posts.live().filter(restriction=Restriction.BLOCKED).newest_first()
    for post in posts[:_BLOCKED_NAMED]:
        text = _("An admin has blocked the link of “%s”, so only you see that post.")
        yield Line(notice, text % post, post.get_absolute_url())
    if (more := posts.count() - _BLOCKED_NAMED) > 0:
        text = ngettext(
            "An admin has blocked the link of %d more of your posts.",
            "An admin has blocked the links of %d more of your posts.",
            more,
        )
        yield Line(notice, text % more, reverse("library"))


def _deleted(link: Resource | None) -> str:
    if link and link.key and not link.key.startswith("/"):  # An upload's key is only a hash.
        return _("An admin has deleted your post of %s.") % link.key
    return _("An admin has deleted one of your posts.")
