from contextlib import ExitStack, closing

import pytest

from tests.enrichment.web_server import WebServer


@pytest.fixture
def start_server():
    """Starts web servers on loopback addresses, and stops them after the test."""
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(closing(WebServer(*args, **kwargs)))


@pytest.fixture
def server(start_server):
    return start_server()
