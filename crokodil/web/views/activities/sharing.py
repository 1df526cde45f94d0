from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crokodil.library import access, activities
from crokodil.library.models import Activity, Share
from crokodil.web.forms.activities import ShareForm
from crokodil.web.http import Request, confirm, submitted, visible_activity


def share(request: Request, pk: int) -> HttpResponse:
    user, activity = request.user, visible_activity(request, pk)
    form = ShareForm(submitted(request), user=user)
    if form.is_valid():
        made = activities.share_activity(user=user, activity=activity, **form.cleaned_data)
        confirm(request, _("Shared with %s.") % made)
        return redirect("activity_share", pk)
    context = {
        "activity": activity,
        "form": form,
        "holder": access.holder_of(activity),
        "shares": access.shares_of(activity),
        "manages": activities.manages(user, activity),
        "stranded": activities.stranded_posts_in(user, activity),
        "private": activities.private_posts_in(user, activity),
    }
    return render(request, "activities/share.html", context)


@require_POST
def end(request: Request, pk: int) -> HttpResponse:
    if not Share.objects.filter(pk=pk).exists():  # A double click.
        confirm(request, _("That sharing has ended."))
        return redirect("activities")
    visible = Activity.objects.visible_to(request.user)
    ended = get_object_or_404(Share, pk=pk, activity__in=visible)
    activities.end_share(user=request.user, share=ended)
    if not visible.filter(pk=ended.activity_id).exists():
        confirm(request, _("You have left “%s”.") % ended.activity)
        return redirect("activities")
    confirm(request, _("No longer shared with %s.") % ended)
    return redirect("activity_share", ended.activity_id)
