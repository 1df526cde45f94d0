import pytest
from django.core.cache import caches

from crokodil.exchange.starter import add_starter_catalogue
from crokodil.knowledge.models import ONLY, Services


@pytest.fixture
def catalogue(school, with_pack):
    add_starter_catalogue()
    school.work()


@pytest.fixture
def root(school):
    return school.browser(school.user("root", admin=True))


@pytest.fixture
def switch_on(db, settings):
    """Take the site online, with these services. They must be on loopback."""
    caches["dbpedia"].clear()

    def switch_on(**fields):
        settings.OFFLINE = False
        Services.objects.update_or_create(pk=ONLY, defaults=fields)

    return switch_on
