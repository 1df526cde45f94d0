import pytest
from django.core.cache import cache
from hypothesis import HealthCheck, settings

from benchmarks.live_site import DATA
from tests.school import School, needs

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def school(db):
    cache.clear()
    return School()


@pytest.fixture(scope="session")
def data():
    needs(DATA.is_dir(), f"The public data sets are not in {DATA}; see docs/contributing.md.")
    return DATA
