"""Trying whether the outside services answer. A worker does it, since no request waits for one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.knowledge.models import ONLY, ConnectionTest, Services
from crokodil.knowledge.outside import annotators, is_address
from recommender.knowledge.titles import Edition
from recommender.sources import dumps, endpoint
from recommender.sources.service import ServiceError


class Outcome(NamedTuple):
    service: str
    works: bool
    message: str


@transaction.atomic
def begin_test(chosen: dict[str, Any], dump: str) -> None:
    """Of these fields of `Services`, which need not be stored yet. It replaces the test before."""
    test = ConnectionTest(pk=ONLY, chosen=chosen, dump=dump)
    if settings.OFFLINE or not _probes(test):
        test.outcomes = [
            (name, False, _("Not asked, since CROKODIL_OFFLINE is set.")) for name in _probes(test)
        ]
        test.chosen, test.ended_at = {}, timezone.now()
        test.save()
    else:
        test.enqueue()


def run(test: ConnectionTest) -> None:
    """Each service gets a fixed question."""
    probes = _probes(test)
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(_outcome, probes, probes.values()))
    if test.keep_alive(outcomes=outcomes, chosen={}):
        test.end()


def _probes(test: ConnectionTest) -> dict[str, Callable[[], str]]:
    services, probes = Services(**test.chosen), dict[str, Callable[[], str]]()
    if is_address(test.dump):
        probes[_("Wikipedia dump")] = partial(dumps.probe, test.dump, contact=services.contact)
    if services.use_endpoint:
        probes["DBpedia"] = partial(endpoint.probe, services.endpoint_url, contact=services.contact)
    return probes | {name: annotator.probe for name, annotator in annotators(services, Edition()).items()}


def _outcome(service: str, probe: Callable[[], str]) -> Outcome:
    try:
        return Outcome(service, True, probe())
    except ServiceError as error:
        return Outcome(service, False, str(error))
