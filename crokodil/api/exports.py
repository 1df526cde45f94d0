from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from crokodil.api.base import Endpoint, validated
from crokodil.api.fields import Id
from crokodil.exchange.downloads import download
from crokodil.exchange.formats import WRITERS

_FORMAT = OpenApiParameter("format", str, OpenApiParameter.PATH, enum=list(WRITERS))
_FILES = {
    (200, writer.content_type): OpenApiResponse(dict if name == "json" else str, "The file.")
    for name, writer in WRITERS.items()
}


class ExportFilter(serializers.Serializer):
    activity = Id(required=False, help_text="Export all that you may see in this activity and its parts.")


class Export(Endpoint):
    @extend_schema(parameters=[_FORMAT, ExportFilter], responses=_FILES)
    def get(self, request: Request, format: str) -> StreamingHttpResponse:
        """Your library, or an activity, as a file."""
        return download(request, self.user, self.chosen_activity(validated(ExportFilter, request)), format)
