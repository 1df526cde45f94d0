"""Running a class: its settings, groups and goals, and the student view."""

from django.conf import settings as site_settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from crokodil.accounts.models import Group
from crokodil.core.addresses import public_url
from crokodil.core.editing import locked_if_sent
from crokodil.library import classes
from crokodil.library.activities import private_posts_in, share_activity
from crokodil.library.forest import Forest
from crokodil.library.groups import add_part
from crokodil.library.models import Activity
from crokodil.teaching import alerts, digests, goals, holidays, material, splitting, student_view
from crokodil.teaching.copying import copy_class
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.models import Digest, Holiday, Watch
from crokodil.web.copies import report_copy
from crokodil.web.forms import teaching as forms
from crokodil.web.forms.accounts import GroupForm
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.http import Request, confirm, submitted, taught_class
from crokodil.web.middleware.student_view import StudentViewMiddleware


def settings(request: Request, pk: int) -> HttpResponse:
    user, group = request.user, taught_class(request, pk)
    with locked_if_sent(request, group):
        digest = Digest.objects.filter(membership__group=group, membership__user=user).first()
        form = forms.AlertsForm(
            submitted(request),
            instance=Watch.objects.filter(group=group).first() or Watch(group=group),
            initial={"address": digest and digest.address},
            can_email=site_settings.SENDS_EMAIL,
        )
        if form.is_valid():
            alerts.limit(group, form.cleaned_data["alerts_per_day"])
            if "address" in form.fields:
                link = public_url(request, reverse("class", args=[pk]))
                digests.subscribe(teacher=user, group=group, address=form.cleaned_data["address"], link=link)
            confirm(request, _("Saved."))
            return redirect("class_settings", pk)
    context = {
        "group": group,
        "alerts_form": form,
        "holiday_form": forms.HolidayForm(),
        "holidays": group.holidays.order_by("first_day"),
        "share_form": forms.PlaceChoiceForm(forest=(shareable := _shareable(request, group))),
        "can_share": bool(shareable),
        "shares": group.shares.filter(activity__deleted_at=None).select_related("activity").order_by("pk"),
        "hidden": material.hidden_in(user, group),
        "parts": Ledger(group).parts,
    }
    return render(request, "teaching/settings.html", context)


def _shareable(request: Request, group: Group) -> Forest:
    """The teacher's own trees. Another class's would bring its learners' work along."""
    own = Activity.objects.at_or_below(Activity.objects.filter(owner=request.user)).live()
    return Forest(own.exclude(pk__in=classes.activities_of(group)).order_by("pk"))


@require_POST
def share(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    activity = cleaned(forms.PlaceChoiceForm(request.POST, forest=_shareable(request, group)))["activity"]
    shared = share_activity(user=request.user, activity=activity, recipient=group)
    message = _("The class now has “%s” and its parts.") % activity
    confirm(request, message, undo=reverse("share_end", args=[shared.pk]))
    if private_posts_in(request.user, activity):
        return redirect("activity_share", activity.pk)  # That page tells of them.
    return redirect("class_settings", pk)


@require_POST
def add_holiday(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    holidays.add_holiday(teacher=request.user, group=group, **cleaned(forms.HolidayForm(request.POST)))
    confirm(request, _("No alerts will be raised on those days."))
    return redirect("class_settings", pk)


@require_POST
def remove_holiday(request: Request, pk: int) -> HttpResponse:
    holiday = get_object_or_404(Holiday, pk=pk, group__in=Group.objects.taught_by(request.user))
    holidays.remove_holiday(teacher=request.user, holiday=holiday)
    return redirect("class_settings", holiday.group_id)


@require_POST
def split(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    placed = splitting.split(teacher=request.user, group=group, **cleaned(forms.SplitForm(request.POST)))
    confirm(request, ngettext("Placed %d learner.", "Placed %d learners.", placed) % placed)
    return redirect("class_groups", pk)


@require_POST
def new_part(request: Request, pk: int) -> HttpResponse:
    """It is sent from the form for seating, whose changes are not to be lost."""
    group = taught_class(request, pk)
    cleaned(form := forms.SeatingForm(request.POST, ledger=Ledger(group)))
    splitting.place(teacher=request.user, group=group, places=form.places())
    earlier = list(group.parts.all())
    if (part := add_part(user=request.user, whole=group, **cleaned(GroupForm(request.POST)))) in earlier:
        messages.info(request, _("The class already has a group called “%s”.") % part)
    return redirect("class_seating", pk)


def seating(request: Request, pk: int) -> HttpResponse:
    if request.POST.get("name"):  # A new group's name was typed, and the other button pressed.
        return new_part(request, pk)
    ledger = Ledger(taught_class(request, pk))
    form = forms.SeatingForm(submitted(request), ledger=ledger)
    if form.is_valid():
        splitting.place(teacher=request.user, group=ledger.group, places=form.places())
        confirm(request, _("The groups are saved."))
        return redirect("class_groups", pk)
    return render(
        request, "teaching/seating.html", {"group": ledger.group, "form": form, "parts": ledger.parts}
    )


def goal(request: Request, pk: int, activity: int) -> HttpResponse:
    with locked_if_sent(request, group := taught_class(request, pk)):
        ledger = Ledger(group, request.user)
        if activity not in ledger.forest:
            raise Http404
        place, now = ledger.forest[activity], ledger.goals.get(activity)
        initial = now and vars(now) | {"target": now.target_id}
        form = forms.GoalForm(
            submitted(request),
            initial=initial,
            filed=ledger.posts_for([each.resource for each in ledger.filed_below[activity]]),
        )
        if form.is_valid():
            goals.set_goal(teacher=request.user, group=ledger.group, activity=place, **form.cleaned_data)
            return redirect(place)
    return render(request, "teaching/goal.html", {"group": ledger.group, "activity": place, "form": form})


def copy(request: Request, pk: int) -> HttpResponse:
    group, form = taught_class(request, pk), GroupForm(submitted(request))
    if form.is_valid():
        with errors_on(form, "name"):
            made = copy_class(teacher=request.user, source=group, **form.cleaned_data)
            report_copy(request, made)
            return redirect(made.target)
    return render(request, "teaching/copy.html", {"group": group, "form": form})


@require_POST
def begin_student_view(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    part = next((part for part in Ledger(group).parts if str(part.pk) == request.POST.get("part")), None)
    guest = student_view.begin(teacher=request.user, group=group, part=part)
    request.session[StudentViewMiddleware.KEY] = guest.pk
    return redirect("home")


@require_POST
def end_student_view(request: Request) -> HttpResponse:
    guest = student_view.guest_for(request.user, request.session.pop(StudentViewMiddleware.KEY, 0))
    student_view.end(request.user)
    return redirect("class", guest.guest_of_id) if guest else redirect("home")
