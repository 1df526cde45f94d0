import pytest


@pytest.fixture
def group(school, settings, tmp_path):
    """Tess teaches Ana in it."""
    settings.MEDIA_ROOT = tmp_path / "files"
    return school.klass(school.ana)
