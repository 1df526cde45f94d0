import pytest

from tests.enrichment.conftest import start_server
from tests.enrichment.web_server import ALLOWED

__all__ = ["start_server"]


@pytest.fixture
def server(start_server, settings, db):
    settings.OFFLINE, settings.FETCH_ALLOWED = False, ALLOWED
    return start_server()
