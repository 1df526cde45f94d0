"""The outside services that an admin has switched on. None is asked while the site is offline."""

import time
from contextlib import suppress

from django.conf import settings
from django.core.cache import caches
from redis import RedisError

from crokodil.knowledge.models import Services
from crokodil.knowledge.texts import digest
from recommender.knowledge.dbpedia import DBpedia
from recommender.knowledge.titles import Edition
from recommender.sources import endpoint
from recommender.sources.spotlight import Spotlight
from recommender.sources.wikifier_org import WikifierOrg

_LEFT_ALONE = 60  # Seconds, after it has failed.
_DOWN = ":down"


class LiveDBpedia:
    """The endpoint, with its answers and its failures remembered."""

    def __init__(self, services: Services, edition: Edition) -> None:
        self._services, self._edition = services, edition
        self._cache, self._prefix = caches["dbpedia"], digest(services.endpoint_url)
        self.is_used = services.use_endpoint and not settings.OFFLINE

    def graph(self, seconds: float) -> DBpedia:
        """It raises ServiceError once that time has passed."""
        deadline = time.monotonic() + (0 if self.get_many([_DOWN]) else seconds)
        select = endpoint.Endpoint(
            self._services.endpoint_url, contact=self._services.contact, deadline=deadline
        )
        return DBpedia(select, self._edition, self)

    def leave_alone(self) -> None:
        with suppress(RedisError):
            self._cache.add(self._prefix + _DOWN, True, _LEFT_ALONE)

    def get_many(self, keys: list[str]) -> dict[str, object]:
        try:
            found = self._cache.get_many([self._prefix + key for key in keys])
        except RedisError:  # Rounds are still made while Redis is down.
            return {}
        return {key.removeprefix(self._prefix): value for key, value in found.items()}

    def set_many(self, mapping: dict[str, object]) -> None:
        with suppress(RedisError):
            self._cache.set_many({self._prefix + key: value for key, value in mapping.items()})


def annotators(services: Services, edition: Edition) -> dict[str, Spotlight | WikifierOrg]:
    """By name."""
    found: dict[str, Spotlight | WikifierOrg] = {}
    if services.use_spotlight:
        found["Spotlight"] = Spotlight(services.spotlight_url, edition=edition, contact=services.contact)
    if services.use_wikifier:
        found["Wikifier"] = WikifierOrg(
            services.wikifier_url, services.wikifier_key, edition=edition, contact=services.contact
        )
    return found


def is_address(dump: str) -> bool:
    return dump.lower().startswith(("http://", "https://"))
