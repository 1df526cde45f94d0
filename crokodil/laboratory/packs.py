"""The knowledge pack for commands that have no database."""

from pathlib import Path

from django.conf import settings

from recommender.knowledge.pack import Pack
from recommender.knowledge.shelf import Shelf


def chosen_pack(path: Path | None) -> Pack | None:
    """The one in use in a folder of packs, or the one that the folder is. By default, the site's."""
    if path is None:
        return Shelf(settings.KNOWLEDGE_DIR).current()
    return Shelf(path).current() or Pack.open(path)
