from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from crokodil.curation import reports
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.reports import ReportForm
from crokodil.web.http import Request, confirm, origin, submitted


def report(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(reports.reportable_by(request.user), pk=pk)
    back = origin(request, post.get_absolute_url())
    form = ReportForm(submitted(request))
    if form.is_valid():
        with errors_on(form):
            reports.report_post(reporter=request.user, post=post, **form.cleaned_data)
            confirm(request, _("Thank you. The admins will look at it."))
            return redirect(back)
    context = {
        "post": post,
        "form": form,
        "next": back,
        "is_reported": reports.has_reported(request.user, post),
    }
    return render(request, "curation/report.html", context)
