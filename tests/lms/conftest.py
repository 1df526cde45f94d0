import base64
import json

import pytest
from django.core.cache import caches
from django.test import Client

from crokodil.api import xapi
from crokodil.lms.xapi.keys import issue_key


@pytest.fixture
def group(school, settings, tmp_path):
    """Tess teaches Ana in it."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return school.klass(school.ana)


@pytest.fixture
def send(school, group):
    caches["api"].clear()
    password = issue_key(teacher=school.tess, group=group)

    def request(body, method="POST", query="", password=password, version="1.0.3"):
        basic = base64.b64encode(f"class-{group.pk}:{password}".encode()).decode()
        headers = {"Authorization": f"Basic {basic}", xapi.VERSION_HEADER: version}
        text = body if isinstance(body, str) else json.dumps(body)
        client = Client(enforce_csrf_checks=True)
        response = client.generic(
            method, f"/xapi/statements{query}", text, "application/json", headers=headers
        )
        assert response[xapi.VERSION_HEADER] == "1.0.3"
        return response

    return request
