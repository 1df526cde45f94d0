"""One's own data, and blocking others."""

from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crokodil.accounts.models import Site
from crokodil.demo import cast
from crokodil.library.profiles import people_visible_to
from crokodil.privacy import blocks, closing
from crokodil.privacy.archive import archive
from crokodil.web.forms.accounts import ClosingForm
from crokodil.web.forms.base import errors_on
from crokodil.web.http import Request, confirm, go_back, submitted


@never_cache
@require_POST
def download(request: Request) -> FileResponse:
    return FileResponse(archive(request.user), as_attachment=True, filename="crokodil-my-data.zip")


def close(request: Request) -> HttpResponse:
    user = request.user
    form = ClosingForm(submitted(request), user=user)
    if form.is_valid():
        with errors_on(form):
            if Site.current().is_demo and user.username in {person.username for person in cast.OFFERED}:
                raise ValidationError(_("The demo’s own accounts stay. Make one of your own to try this."))
            closing.close_account(user)
            logout(request)
            confirm(request, _("Your account is deleted."))
            return redirect("account_login")
    return render(request, "account/close.html", {"form": form, "obstacles": closing.obstacles(user)})


@require_POST
def block(request: Request, pk: int) -> HttpResponse:
    user = request.user
    other = get_object_or_404(people_visible_to(user), pk=pk) if not user.blocks.filter(blocked=pk) else None
    if other:  # Else this is a double click.
        blocks.block(user=user, other=other)
        confirm(
            request,
            _("Blocked %s. Your settings list whom you block.") % other,
            undo=reverse("unblock", args=[pk]),
        )
    return redirect("people")


@require_POST
def unblock(request: Request, pk: int) -> HttpResponse:
    blocks.unblock(user=request.user, other=pk)
    confirm(request, _("The block is lifted."))
    return go_back(request)
