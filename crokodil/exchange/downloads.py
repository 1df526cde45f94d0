"""An export as an HTTP response, for pages and the API alike."""

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.utils.text import slugify

from crokodil.accounts.models import User
from crokodil.exchange.formats import WRITERS
from crokodil.exchange.scope import Scope
from crokodil.library.models import Activity


def download(
    request: HttpRequest, user: User, activity: Activity | None, format: str
) -> StreamingHttpResponse:
    if format not in WRITERS:
        raise Http404
    writer, scope = WRITERS[format], Scope(user, activity, origin=request.build_absolute_uri("/")[:-1])
    response = StreamingHttpResponse(
        writer.write(scope), content_type=f"{writer.content_type}; charset=utf-8"
    )
    if writer.extension:
        name = slugify(str(scope.activity or ""))[:80] or "crokodil"
        response["Content-Disposition"] = f'attachment; filename="{name}.{writer.extension}"'
    return response
