"""A feed, a sitemap, a repository's answer or a page is read, and its entries go into the catalogue."""

from benchmarks.fuzz.contract import Target, require_storable
from benchmarks.fuzz.world import World
from crokodil.enrichment.download import Download, DownloadError
from crokodil.feeds import catalogue, sources
from crokodil.feeds.documents import Document
from crokodil.feeds.items import Item
from crokodil.feeds.models import Subscription
from crokodil.feeds.readers import feed, oai, page, sitemap

_ADDRESS = "https://example.org/blog/feed"


def read(data: bytes) -> list[Item]:
    told, items = _read(Document.of(Download(_ADDRESS, "text/xml", data)))
    require_storable([told, *((item.url, item.title, item.summary, item.tags, item.date) for item in items)])
    return items


def _read(document: Document) -> tuple[str, list[Item]]:
    """What the subscription keeps about itself, and the entries."""
    if document.root in feed.ROOTS:
        return feed.read(document)
    if document.root in (sitemap.PAGES, sitemap.INDEX):
        return "", sitemap.read(document)
    if document.root == oai.ROOT:
        name, records = oai.name_of(document), oai.read(document, with_creators=True)
        return name + records.token, records.items
    return page.advertised(document), []


def store(world: World, items: list[Item]) -> None:
    subscription = Subscription.objects.create(address=_ADDRESS)
    catalogue.take(subscription, sources.wanted(subscription, items))


TARGET = Target(read, store, (DownloadError,))
