"""A web page, for the feed that it advertises."""

import re

from selectolax.lexbor import LexborHTMLParser

from crokodil.feeds.documents import Document
from crokodil.feeds.items import web_address

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_HEAD_BYTES = 500_000
# Only links, and what may hide them, are parsed: other elements can nest, which takes quadratic time.
_WANTED = re.compile(r"""<!--|-->|</?script\b[^<>]*>|<(?:link|base)\b(?:"[^"<]*"|[^<>])*+>""", re.IGNORECASE)


def advertised(document: Document) -> str:
    """Its first feed, or else its sitemap, or else nothing. A feed of comments comes last."""
    page = LexborHTMLParser("".join(_WANTED.findall(document.content[:_HEAD_BYTES].decode(errors="replace"))))
    named = page.css_first("base[href]")
    base = (named and web_address(named.attributes["href"] or "", document.url)) or document.url
    feeds, sitemaps = [], []
    for node in page.css("link[href][rel]"):
        rel, type, href = (node.attributes.get(name) or "" for name in ("rel", "type", "href"))
        if "alternate" in rel.lower().split() and type.lower().startswith(_FEED_TYPES):
            feeds.append(web_address(href, base))
        elif rel.lower() == "sitemap":
            sitemaps.append(web_address(href, base))
    feeds.sort(key=lambda url: "/comments/" in url)
    return next(filter(None, [*feeds, *sitemaps]), "")
