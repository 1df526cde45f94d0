"""The starter catalogue: links to open learning pages, with model-written descriptions and tags."""

from pathlib import Path

from crokodil.accounts.models import User
from crokodil.exchange.entries import Link
from crokodil.exchange.formats import read_entries
from crokodil.library.models import Audience
from crokodil.library.posts import save_posts


def starter_links() -> list[Link]:
    entries = read_entries(Path(__file__).with_name("starter_catalogue.jsonl").read_bytes())
    return [entry for entry in entries if isinstance(entry, Link)]


def add_starter_catalogue() -> int:
    """Return how many links were new."""
    drafts = [link.draft._replace(audience=Audience.EVERYONE) for link in starter_links()]
    return sum(saved.created for saved in save_posts(owner=User.objects.catalogue(), drafts=drafts))
