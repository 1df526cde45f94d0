"""The two addresses that machines ask for, and a record of every other request."""

import logging
import time
from collections.abc import Callable
from http import HTTPMethod

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from crokodil.accounts.models import Site
from crokodil.core.logs import route_of
from crokodil.operations.status import metrics

logger = logging.getLogger("crokodil.requests")


class MonitoringMiddleware:
    """It comes first, since a load balancer or Prometheus asks a process by its own address, without TLS."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if probe := _PROBES.get(request.path_info):
            return probe(request)
        started = time.perf_counter()
        response = self.get_response(request)
        seconds, route, status = time.perf_counter() - started, route_of(request), response.status_code
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        if settings.METRICS_TOKEN:
            metrics.REQUESTS.labels(method, route, f"{status // 100}xx").observe(seconds)
        facts = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds)}
        logger.info("%s %s %d", method, route, status, extra={"facts": facts})
        return response


def _health(request: HttpRequest) -> HttpResponse:
    """Pages work without the broker and the workers, so only the database counts."""
    try:
        Site.objects.exists()
    except DatabaseError:
        return _plain("The database does not answer, or is not migrated.", 503)
    return _plain("ok")


def _metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _plain("Metrics are off. CROKODIL_METRICS_TOKEN switches them on.", 404)
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return _plain("Send the header `Authorization: Bearer TOKEN`.", 403)
    return HttpResponse(metrics.exposition(), content_type=metrics.CONTENT_TYPE)


def _plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text, status=status, content_type="text/plain", headers={"Cache-Control": "no-store"})


_PROBES = {"/healthz": _health, "/metrics": _metrics}
