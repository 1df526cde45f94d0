from django.conf import settings
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crokodil.exchange.downloads import download
from crokodil.exchange.formats import WRITERS
from crokodil.exchange.imports import cancel_import, confirm_import, queue_import, undo_import
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.forms.posts import ImportForm, UploadForm
from crokodil.web.http import Request, chosen_activity, submitted


def upload(request: Request) -> HttpResponse:
    form = UploadForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            return redirect(queue_import(owner=request.user, **form.cleaned_data))
    return render(
        request, "library/upload.html", {"form": form, "imports": request.user.imports.order_by("-pk")[:100]}
    )


@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=pk)
    return render(
        request,
        "library/import.html#progress" if request.htmx else "library/import.html",
        {"job": job, "form": ImportForm(), "is_offline": settings.OFFLINE},
    )


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=pk)
    confirm_import(job, **cleaned(ImportForm(request.POST)))
    return redirect(job)


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=pk)
    cancel_import(job)
    return redirect(job)


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=pk)
    undo_import(job)
    return redirect(job)


@require_safe
def formats(request: Request) -> HttpResponse:
    context = {"activity": chosen_activity(request, request.GET), "writers": WRITERS}
    return render(request, "library/export.html", context)


@require_safe
def export(request: Request, format: str) -> StreamingHttpResponse:
    return download(request, request.user, chosen_activity(request, request.GET), format)
