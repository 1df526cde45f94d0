import shutil

import pytest
from django.conf import settings as django_settings
from django.core.cache import caches
from hypothesis import HealthCheck, settings

from benchmarks.live_site import DATA
from crokodil.knowledge import tools
from crokodil.knowledge.starter_pack import starter_wiki
from crokodil.recommendations.corpus import records
from recommender.content.sentences import SentenceModel
from recommender.knowledge.index import ArticleIndex
from recommender.knowledge.shelf import Shelf
from recommender.sources.models import model_folder
from recommender.sources.service import ServiceError
from tests.school import School, needs

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def school(db):
    caches["default"].clear()
    return School()


@pytest.fixture(scope="session")
def data():
    needs(DATA.is_dir(), f"The public data sets are not in {DATA}; see docs/contributing.md.")
    return DATA


@pytest.fixture(autouse=True)
def _no_pack_is_left_behind():
    yield
    shutil.rmtree(django_settings.KNOWLEDGE_DIR, ignore_errors=True)
    tools.shelf().current()  # Which closes it.


@pytest.fixture(scope="session")
def starter_shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("starter"))
    ArticleIndex(shelf.install(starter_wiki())).index_words()
    return shelf


@pytest.fixture
def with_pack(starter_shelf, request):
    """The site has the starter pack and its search index, whose vectors are made once for all tests."""
    if "with_model" in request.fixturenames:
        request.getfixturevalue("_starter_vectors")
    shutil.copytree(starter_shelf.folder, django_settings.KNOWLEDGE_DIR)


@pytest.fixture(scope="session")
def minilm():
    """The folder of the default text model, which is downloaded once for each machine."""
    try:
        return model_folder("Xenova/all-MiniLM-L6-v2")
    except ServiceError as error:
        needs(False, str(error))


@pytest.fixture(scope="session")
def _starter_vectors(starter_shelf, minilm):
    index, model = ArticleIndex(starter_shelf.current()), SentenceModel(minilm)
    while index.embed_more(model):
        pass


@pytest.fixture
def with_model(minilm, settings):
    """The site wants that model, and takes it up with its next background work."""
    settings.TEXT_MODEL = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def in_one_part(monkeypatch):
    """Posts are read in parts, which end at certain ids. Each takes a few queries."""
    for name in ("_POSTS_PER_PART", "_NEWEST_PER_PART"):
        monkeypatch.setattr(records, name, 10**9)
