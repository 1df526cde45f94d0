"""Getting into a group by its code, link or QR code."""

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from crokodil.accounts import invitations, memberships
from crokodil.accounts.models import Group
from crokodil.core.addresses import is_local, public_url
from crokodil.web.http import Request, confirm


@login_not_required
@require_safe
def by_code(request: HttpRequest) -> HttpResponse:
    code = request.GET.get("code", "").strip().rstrip("/").rpartition("/")[2]  # A whole link will do too.
    return join(request, code) if code else render(request, "people/code.html")


@login_not_required
def join(request: HttpRequest, code: str) -> HttpResponse:
    try:
        group = invitations.group_with(request, code)
    except ValidationError as error:
        return render(request, "people/code.html", {"code": code, "problem": error.message}, status=429)
    if group is None:
        problem = _("No class or group has this code. Check it, or ask for a new one.")
        return render(request, "people/code.html", {"code": code, "problem": problem}, status=404)
    is_class = group.is_class()
    if not request.user.is_authenticated:
        invitations.hold(request, group)
    elif memberships.is_banned(request.user, group):
        problem = _("You were removed from %s. Ask whoever runs it to let you back in.") % group
        return render(request, "403.html", {"exception": problem}, status=403)
    elif request.method == "POST" or group.memberships.filter(user=request.user).exists():
        memberships.join_group(user=request.user, group=group)
        confirm(request, _("You are in %s.") % group)
        return redirect("home" if is_class and not request.user.is_teacher else group)
    context = {"group": group, "is_class": is_class, "may_sign_up": invitations.may_sign_up(request)}
    return render(request, "people/join.html", context | {"here": reverse("join", args=[group.join_code])})


@require_safe
def invitation(request: Request, pk: int) -> HttpResponse:
    """For the classroom's screen."""
    group = get_object_or_404(Group.objects.managed_by(request.user).joinable(), pk=pk)
    link = public_url(request, reverse("join", args=[group.join_code]))
    context = {
        "group": group,
        "link": link,
        "is_local": is_local(link),
        "address": public_url(request, reverse("join_code")).removeprefix("https://").rstrip("/"),
        "joined": group.learners().count(),
    }
    return render(
        request, "people/invitation.html#joined" if request.htmx else "people/invitation.html", context
    )
