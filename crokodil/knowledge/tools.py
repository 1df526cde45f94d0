"""The pack and the text model that are in use now. Either may be missing."""

import logging
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from threading import Condition

from cachetools import LRUCache, cached
from django.conf import settings
from django.utils.translation import gettext as _

from crokodil.knowledge.models import Services
from recommender.about import NOTHING, About
from recommender.content.reading import Reader
from recommender.content.sentences import SentenceModel, UnusableModelError
from recommender.knowledge.dbpedia import DBpedia
from recommender.knowledge.index import ArticleIndex
from recommender.knowledge.pack import Pack, PackError
from recommender.knowledge.shelf import Shelf
from recommender.knowledge.titles import Edition, article_url
from recommender.sources.models import model_folder
from recommender.sources.service import ServiceError

logger = logging.getLogger(__name__)

_LONGEST_TOPIC = 2000


@dataclass(frozen=True)
class Versions:
    """Vectors may be compared only if they were made under the same."""

    model: str
    pack: str

    def __str__(self) -> str:
        return f"{self.model}/{self.pack}"


class Tools:
    """Read once for a request or a task, so that all of it works with the same."""

    def __init__(self) -> None:
        self.services = Services.current()
        self.pack, self.pack_error, self.pack_installed = self._pack()
        pack_version = self.services.pack_version if self.pack is None else self.pack.version
        self.versions = Versions(self.services.model_version, pack_version)
        self.edition = Edition() if self.pack is None else self.pack.edition

    @cached_property
    def reader(self) -> Reader:
        return _reader(self._model(), self.pack)

    @property
    def graph(self) -> DBpedia | None:
        """The pack's own triples."""
        return _reader(None, self.pack).graph

    @property
    def index(self) -> ArticleIndex | None:
        """The search index of the pack's articles, as far as it has been made."""
        return _reader(None, self.pack).index

    def topic(self, words: str) -> About:
        return _topic(self.reader, words[:_LONGEST_TOPIC]) if words.strip() else NOTHING

    @property
    def credit(self) -> str:
        """For the summaries of articles."""
        credits = [] if self.pack is None else [self.pack.credit.rstrip(".")]
        if self.services.use_endpoint or not credits:
            credits.append(_("Wikipedia and DBpedia, CC BY-SA"))
        return ". ".join(credits)

    def url_of(self, title: str) -> str:
        return article_url(self.edition.site, title) if self.pack is None else self.pack.url(title)

    @property
    def lack(self) -> str:
        """What the site uses but this machine does not have, in words."""
        if self.versions.model and self.reader.model is None:
            return _("The text model’s files are missing or have changed.")
        return self.pack_error if self.versions.pack else ""

    def _pack(self) -> tuple[Pack | None, str, float]:
        """With when it was put there. One older than the site's is on a machine that missed a change."""
        services = self.services
        try:
            if (pack := shelf().current()) is not None:
                _store, installed = pack.store, pack.folder.stat().st_ctime
                if pack.version == services.pack_version or installed > services.pack_installed:
                    return pack, "", installed
        except (PackError, OSError) as error:
            return None, str(error), 0
        missing = (
            _("The knowledge pack is not in %s. Bring it back, or build another.") % settings.KNOWLEDGE_DIR
        )
        return None, missing if services.pack_version else "", 0

    def _model(self) -> SentenceModel | None:
        """None also on a machine that lacks the files, or has others under that name."""
        if not self.versions.model:
            return None
        try:
            return _loaded(self.services.model_name, self.versions.model)
        except (ServiceError, UnusableModelError) as error:
            logger.info("The text model is not used: %s", error)
            return None


def shelf() -> Shelf:
    return _shelf(settings.KNOWLEDGE_DIR)


@cache
def _shelf(folder: Path) -> Shelf:
    return Shelf(folder)


@cached(LRUCache(1), condition=Condition())
def _loaded(name: str, version: str) -> SentenceModel:
    model = SentenceModel(model_folder(name, offline=True))
    if model.version != version:
        raise UnusableModelError(f"The files of {name} have changed.")
    return model


_reader = lru_cache(maxsize=2)(Reader)


@lru_cache(maxsize=500)
def _topic(reader: Reader, words: str) -> About:
    return reader.topic(words)
