"""Sitemaps, and indexes of them (sitemaps.org)."""

from crokodil.feeds import items
from crokodil.feeds.documents import Document, text_of
from crokodil.feeds.items import Item

PAGES, INDEX = "urlset", "sitemapindex"


def read(document: Document) -> list[Item]:
    """Its pages, or for an index its sitemaps."""
    root = document.tree()
    namespace = root.tag[: root.tag.find("}") + 1]  # Images and videos have a `loc` in another.
    return items.newest_first(
        Item(
            url=items.web_address(text_of(element.find(f"{namespace}loc")), document.url),
            title=items.plain(text_of(element.find("{*}news/{*}title")), items.MAX_TITLE),
            date=items.iso_date(text_of(element.find(f"{namespace}lastmod"))),
        )
        for element in root.iterfind(namespace + ("sitemap" if document.root == INDEX else "url"))
    )
