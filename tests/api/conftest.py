import pytest
from django.core.files.uploadedfile import SimpleUploadedFile


class Script:
    """The API as one person. Each call insists on a status, and returns the answer."""

    def __init__(self, client):
        self.client = client

    def __call__(self, request, body=None, *, status=(200, 201, 204), **options):
        method, path = request.split(" ", 1)
        response = getattr(self.client, method.lower())(f"/api/v1/{path}", body, **options)
        assert response.status_code in (status if isinstance(status, tuple) else [status]), response.text
        return response.json() if response.content else None

    def all(self, path, field):
        return [row[field] for row in self(f"GET {path}")["results"]]

    def refusal(self, request, body=None, status=400):
        return self(request, body, status=status)["detail"]

    def upload(self, content, **options):
        file = SimpleUploadedFile("links.html", content)
        return self("POST imports/", {"file": file}, format="multipart", **options)


def script_of(name):
    return pytest.fixture(lambda school: Script(school.api(getattr(school, name))), name=name)


ana, ben, cy, dee = map(script_of, ["ana", "ben", "cy", "dee"])
