from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from crokodil.accounts import invitations, memberships
from crokodil.accounts.models import Group, Membership
from crokodil.core.addresses import is_local, public_url
from crokodil.core.editing import locked_if_sent
from crokodil.library import groups
from crokodil.library.activities import post_counts
from crokodil.library.classes import classes_of
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post
from crokodil.recommendations.suggestions.rising import rising_in
from crokodil.web.forms.accounts import GroupForm, RenameGroupForm
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.http import Request, confirm
from crokodil.web.pages import page_of_posts


def _own_group(request: Request, pk: int) -> Group:
    """A group of the user's, or one that they deleted and could restore."""
    managed = Group.objects.managed_by(request.user).filter(pk=pk).first()
    return managed or get_object_or_404(Group.objects.of(request.user), pk=pk)


def _membership(request: Request, pk: int) -> Membership:
    return get_object_or_404(Membership, pk=pk, user__guest_of=None, group__in=Group.objects.of(request.user))


@require_POST
def new(request: Request) -> HttpResponse:
    group, is_new = groups.get_or_create_group(user=request.user, **cleaned(GroupForm(request.POST)))
    if not is_new:
        message = _("You already have “%s”, and this is it. For a new one, choose another name.")
        messages.warning(request, message % group)
    return redirect(group)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    user = request.user
    group = get_object_or_404(Group.objects.of(user), pk=pk)
    members = group.members().select_related("user").order_by("user__name", "user__username")
    link = public_url(request, reverse("join", args=[group.join_code]))
    tops = Activity.objects.tops_of(group)
    forest = Forest(Activity.objects.at_or_below(tops).live().order_by("pk"))
    trees = sorted(forest.children(None), key=lambda top: top.group_id != pk)
    context = {
        "group": group,
        "rename_form": RenameGroupForm(None, group),
        "members": sorted(members, key=lambda member: member.role not in Membership.MANAGING),
        "manages": memberships.manages(user, group),
        "removed": memberships.banned_from(group).order_by("name", "username"),
        "teaches": memberships.teaches(user, group),
        "klass": classes_of(user).filter(pk=group.part_of_id or pk).first(),
        "makes_accounts": invitations.makes_accounts(group),
        "join_link": link,
        "is_local": is_local(link),
        "outline": [row for top in trees for row in forest.outline(top)],
        "counts": post_counts(user),
        "rising": rising_in(user, group),
        "page": page_of_posts(request, narrow(Post.objects.visible_to(user), activity=tops)),
    }
    return render(request, "people/group.html", context)


@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    group = _own_group(request, pk)
    memberships.require_manager(request.user, group)
    with locked_if_sent(request, group):
        form = RenameGroupForm(request.POST, group)
        if form.is_valid():
            with errors_on(form, "name"):
                groups.rename_group(user=request.user, group=group, **form.cleaned_data)
                return redirect(group)
    return render(request, "people/rename.html", {"group": group, "form": form})


@require_POST
def new_link(request: Request, pk: int) -> HttpResponse:
    group = _own_group(request, pk)
    memberships.replace_join_link(user=request.user, group=group)
    confirm(request, _("The group has a new code and link, and the old ones no longer work."))
    return redirect(group)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    group = _own_group(request, pk)
    groups.delete_group(user=request.user, group=group)
    message = _("Deleted “%s”. Its posts are still in their owners’ libraries.") % group
    confirm(request, message, undo=reverse("group_restore", args=[pk]))
    return redirect("people")


@require_POST
def restore(request: Request, pk: int) -> HttpResponse:
    group = _own_group(request, pk)
    groups.restore_group(user=request.user, group=group)
    confirm(request, _("Restored “%s”.") % group)
    return redirect(group)


@require_POST
def promote(request: Request, pk: int) -> HttpResponse:
    membership = _membership(request, pk)
    was_class = membership.group.is_class()
    memberships.make_manager(user=request.user, membership=membership)
    if membership.group.is_class() and not was_class:
        confirm(request, _("%s is a class now, and its members have been told.") % membership.group)
    else:
        confirm(request, _("%s now manages this group too.") % membership.user)
    return redirect(membership.group)


@require_POST
def end_membership(request: Request, pk: int) -> HttpResponse:
    if not Membership.objects.filter(pk=pk).exists():  # A double click.
        confirm(request, _("That membership has ended."))
        return redirect("people")
    membership = _membership(request, pk)
    memberships.end_membership(user=request.user, membership=membership)
    if membership.user == request.user:
        confirm(request, _("You have left %s. Your own posts are still in your library.") % membership.group)
        return redirect("people")
    if membership.group.part_of_id:
        confirm(request, _("Removed %s from this group. They are still in the class.") % membership.user)
    else:
        confirm(
            request, _("Removed %s. They cannot join again until you let them back in.") % membership.user
        )
    return redirect(membership.group)


@require_POST
def readmit(request: Request, pk: int, user: int) -> HttpResponse:
    group = _own_group(request, pk)
    memberships.lift_ban(user=request.user, group=group, banned=user)
    confirm(request, _("They can join again with the code."))
    return redirect(group)
