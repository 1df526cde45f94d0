from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from crokodil.lms.imports import answer, queue_log
from crokodil.lms.models import LogImport
from crokodil.lms.removal import remove_import
from crokodil.lms.summaries import Summary
from crokodil.lms.xapi.keys import choose_course, issue_key, key_of, revoke_key
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.forms.logs import CourseForm, LogForm, OrderForm
from crokodil.web.http import Request, confirm, submitted, taught_class


def _import(request: Request, pk: int, log: int) -> LogImport:
    return get_object_or_404(taught_class(request, pk).log_imports, pk=log)


def overview(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    imports = group.log_imports.defer("used").order_by("-pk")
    as_last_time = imports.values("time_zone", "site").first()
    initial = {"time_zone": request.user.time_zone or "UTC", **(as_last_time or {})}
    form = LogForm(submitted(request), request.FILES or None, initial=initial)
    if form.is_valid():
        with errors_on(form, "file"):
            return redirect(queue_log(teacher=request.user, group=group, **form.cleaned_data))
    listed = imports.exclude(stage=LogImport.Stage.REMOVED)
    return render(
        request, "logs/overview.html", {"group": group, "form": form, "imports": listed, "key": key_of(group)}
    )


@require_safe
def progress(request: Request, pk: int, log: int) -> HttpResponse:
    job = _import(request, pk, log)
    context = {"group": job.group, "job": job, "summary": Summary(**job.summary)}
    return render(request, "logs/import.html#progress" if request.htmx else "logs/import.html", context)


@require_POST
def order(request: Request, pk: int, log: int) -> HttpResponse:
    job = _import(request, pk, log)
    answer(job, day_first=cleaned(OrderForm(request.POST))["first"] == "day")
    return redirect(job)


@require_POST
def remove(request: Request, pk: int, log: int) -> HttpResponse:
    job = _import(request, pk, log)
    remove_import(job)
    return redirect(job)


@never_cache
def key(request: Request, pk: int) -> HttpResponse:
    group = taught_class(request, pk)
    if "revoke" in request.POST:
        revoke_key(teacher=request.user, group=group)
        confirm(request, _("The key no longer works. The events that it brought are kept."))
        return redirect("class_key", pk)
    current, password = key_of(group), ""
    if current and request.method == "POST" and "course" not in request.POST:
        form, password = CourseForm(), issue_key(teacher=request.user, group=group)
    elif (form := CourseForm(submitted(request), initial={"course": current and current.course})).is_valid():
        password = "" if current else issue_key(teacher=request.user, group=group)
        choose_course(teacher=request.user, group=group, address=form.cleaned_data["course"])
        if current:
            confirm(request, _("The course is saved."))
            return redirect("class_key", pk)
    endpoint = request.build_absolute_uri("/xapi/")
    context = {"group": group, "key": key_of(group), "password": password, "endpoint": endpoint, "form": form}
    return render(request, "logs/key.html", context)
