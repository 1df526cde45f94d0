from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from crokodil.exchange.formats import library_json
from crokodil.exchange.uploads import queue_import
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.posts import ImportForm
from crokodil.web.http import Request, submitted


def upload(request: Request) -> HttpResponse:
    form = ImportForm(submitted(request), request.FILES or None)
    if form.is_valid():
        with errors_on(form, "file"):
            return redirect(queue_import(owner=request.user, **form.cleaned_data))
    return render(
        request, "library/upload.html", {"form": form, "imports": request.user.imports.order_by("-pk")[:5]}
    )


@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(request.user.imports, pk=pk)
    return render(
        request, "library/import.html#progress" if request.htmx else "library/import.html", {"job": job}
    )


@require_safe
def export(request: Request) -> StreamingHttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="crokodil.json"'}
    return StreamingHttpResponse(
        library_json.write(request.user), content_type="application/json", headers=headers
    )
