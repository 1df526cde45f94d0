"""An export as an HTTP response, for pages and the API alike."""

from django.http import Http404, StreamingHttpResponse
from django.utils.text import slugify

from crokodil.exchange.formats import WRITERS
from crokodil.exchange.scope import Scope


def download(scope: Scope, format: str) -> StreamingHttpResponse:
    if format not in WRITERS:
        raise Http404
    writer = WRITERS[format]
    response = StreamingHttpResponse(
        writer.write(scope), content_type=f"{writer.content_type}; charset=utf-8"
    )
    if writer.extension:
        name = slugify(str(scope.activity or ""))[:80] or "crokodil"
        response["Content-Disposition"] = f'attachment; filename="{name}.{writer.extension}"'
    return response
