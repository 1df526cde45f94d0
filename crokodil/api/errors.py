from typing import Any

from django.core import exceptions as django
from rest_framework import exceptions, views
from rest_framework.response import Response


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Services refuse with Django's ValidationError, which DRF would take for a crash."""
    if isinstance(error, django.ValidationError):
        error = exceptions.ValidationError({"detail": " ".join(error.messages)})
    elif isinstance(error, django.RequestDataTooBig | RecursionError):
        error = exceptions.ParseError("The request is too large or too deeply nested.")
    return views.exception_handler(error, context)
