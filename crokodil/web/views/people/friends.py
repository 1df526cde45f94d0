from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from crokodil.accounts.friends import accept_request, befriend, drop_request, unfriend
from crokodil.accounts.models import Friendship, Group, User
from crokodil.accounts.people import find_user
from crokodil.library.models import Post
from crokodil.library.profiles import people_visible_to
from crokodil.library.tag_uses import tags_in
from crokodil.privacy.blocks import may_block
from crokodil.recommendations.suggestions.learners import learners_like
from crokodil.web.forms.accounts import FriendForm
from crokodil.web.forms.base import cleaned
from crokodil.web.http import Request, confirm, go_back
from crokodil.web.pages import page_of_posts


@require_safe
def index(request: Request) -> HttpResponse:
    user = request.user
    waiting = (
        Friendship.objects.filter(accepted=False).select_related("requester", "addressee").order_by("pk")
    )
    taught = Group.objects.taught_by(user)
    groups = Group.objects.of(user).exclude(part_of__in=taught).with_size()  # A dashboard lists those.
    context = {
        "groups": groups.order_by("name"),
        "taught": set(taught.values_list("pk", flat=True)),
        "friends": user.friends(),
        "received": waiting.filter(addressee=user),
        "sent": waiting.filter(requester=user),
        "similar": learners_like(user),
    }
    return render(request, "people/index.html", context)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    user, person = request.user, get_object_or_404(people_visible_to(request.user), pk=pk)
    page = page_of_posts(request, Post.objects.visible_to(user).filter(owner=person))
    context = {
        "person": person,
        "page": page,
        "may_block": may_block(user, person),
        "is_blocked": user.blocks.filter(blocked=person).exists(),
        "friendship": None if person == user else Friendship.objects.of(user).of(person).first(),
        "tags": tags_in(page.listing, user, limit=12),
    }
    return render(request, "people/detail.html", context)


@require_POST
def ask(request: Request) -> HttpResponse:
    other = find_user(cleaned(FriendForm(request.POST))["username"])
    if befriend(user=request.user, other=other).accepted:
        confirm(request, _("You and %s are friends.") % other)
    else:
        confirm(request, _("You have asked %s to be friends.") % other.username)
    return go_back(request)


@require_POST
def accept(request: Request, pk: int) -> HttpResponse:
    other = User.objects.filter(pk=pk).first() or request.user  # So that no answer tells who exists.
    accept_request(user=request.user, other=other)
    confirm(request, _("You and %s are friends.") % other)
    return go_back(request)


@require_POST
def drop(request: Request, pk: int) -> HttpResponse:
    if other := User.objects.filter(pk=pk).first():
        drop_request(user=request.user, other=other)
    confirm(request, _("The request is gone."))
    return redirect("people")


@require_POST
def end(request: Request, pk: int) -> HttpResponse:
    if other := request.user.friends().filter(pk=pk).first():
        unfriend(user=request.user, other=other)
    confirm(request, _("You are no longer friends."))
    return redirect("people")
