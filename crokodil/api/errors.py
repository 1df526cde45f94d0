"""Every refusal is JSON with a `detail` sentence. Bad input also lists its faults by field."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core import exceptions as django
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import resolve
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, renderers, status, views
from rest_framework.response import Response
from rest_framework.settings import api_settings


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    error = _as_refusal(error)
    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        response.data = _described(error)
    request = context["request"]  # The schema's address would answer in YAML.
    request.accepted_renderer, request.accepted_media_type = renderers.JSONRenderer(), "application/json"
    return response


def _as_refusal(error: Exception) -> Exception:
    match error:
        case django.ValidationError():  # How services refuse. DRF would take it for a crash.
            return exceptions.ValidationError(error.messages)
        case Http404():  # Its message could tell what is hidden from what is missing.
            return exceptions.NotFound()
        case django.RequestDataTooBig() | django.TooManyFieldsSent() | django.TooManyFilesSent():
            return exceptions.ParseError("The request is too large.")
        case RecursionError():
            return exceptions.ParseError("The request is too deeply nested.")
    return error


def _described(error: exceptions.ValidationError) -> dict[str, Any]:
    sentences, fields = [], dict[str, list[str]]()
    for field, message in _faults(error.detail):
        sentences.append(f"{field}: {message}" if field else message)
        if field:
            fields.setdefault(field, []).append(message)
    return {"detail": " ".join(sentences), "fields": fields}


def _faults(detail: object, *path: object) -> Iterator[tuple[str, str]]:
    """Messages with the field that they are about, such as `tags.0.type`."""
    if isinstance(detail, dict):
        for key, part in detail.items():
            yield from _faults(part, *path, *([] if key == api_settings.NON_FIELD_ERRORS_KEY else [key]))
    elif isinstance(detail, list):
        for index, part in enumerate(detail):
            yield from _faults(part, *path, *([] if isinstance(part, str) else [index]))
    else:
        yield ".".join(map(str, path)), str(detail)


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest) -> HttpResponse:
    """An address that lacks only its last slash is redirected, keeping its method and body."""
    if resolve(f"{request.path_info}/").func is not unknown:
        return redirect(request.get_full_path(force_append_slash=True), permanent=True, preserve_request=True)
    return JsonResponse({"detail": exceptions.NotFound.default_detail}, status=status.HTTP_404_NOT_FOUND)
