"""HTML pages."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import trafilatura
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from selectolax.lexbor import LexborHTMLParser

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.tidying import clean_line

_GATE_HOST = re.compile(r"consent\.[^.]+\..+|accounts\.google\.com|login\.(microsoftonline|live)\.com")
_GATE_TITLE = re.compile(
    r"(just a moment|one moment, please|attention required! \| cloudflare|access denied|ddos-guard"
    r"|are you a robot|making sure you.re not a bot|pardon our interruption|client challenge"
    r"|checking your browser.*|before you continue to (google|youtube).*)\W*",
    re.IGNORECASE,
)
_SIGN_IN = re.compile(r"\b((log|sign)[ -]?(in|on)|anmeld\w+|connexion|iniciar sesión)\b", re.IGNORECASE)
_MAX_GATE_TEXT = 1500
_TABLE_ROW = re.compile(r"^\|.*\| *$", re.MULTILINE)
_TABLE_MARK = re.compile(r"(?<!\\)\|(---(?=\|))?")
# What sites describe on every page, whatever it is about.
_FURNITURE = {"WebSite", "WebPage", "BreadcrumbList", "Organization", "Person", "ImageObject"}


def read(source: Source) -> Document:
    page = LexborHTMLParser(source.declared_text() or source.content, encoding=True, scripting=True)
    meta = _meta(page)
    title = _title(page, meta)
    page.strip_tags(["noscript"])
    text = _main_text(page)
    if (title + text).count("\ufffd") > max(3, len(text) / 20):
        raise ValidationError(_("The page does not say which encoding its text is in."), code="format")
    if _is_gate(page, source.url, title, text):
        message = _("The site asks for consent, a sign-in or a robot check before it shows the page.")
        raise ValidationError(message, code="interstitial")
    kind = "video" if meta.get("og:type", "").lower().startswith("video") or _is_video(page) else "page"
    description = meta.get("og:description") or meta.get("description") or meta.get("twitter:description", "")
    return Document(kind, title, description, text)


def _main_text(page: LexborHTMLParser) -> str:
    # As parsed, since trafilatura takes a page without an <html> tag for no page.
    text = trafilatura.extract(page.html or "", include_comments=False) or ""
    # Even its plain text draws tables as Markdown does.
    return _TABLE_ROW.sub(lambda row: _TABLE_MARK.sub(" ", row[0]).replace("\\|", "|"), text)


def _meta(page: LexborHTMLParser) -> dict[str, str]:
    found: dict[str, str] = {}
    for node in page.css("meta[content]"):
        content = (node.attributes["content"] or "").strip()
        for key in (node.attributes.get("property"), node.attributes.get("name")):
            if key and content:
                found.setdefault(key.lower(), content)
    return found


def _title(page: LexborHTMLParser, meta: dict[str, str]) -> str:
    """Titles for sharing come first, since they leave out the site's name, unless that is all they are."""
    shared = (meta.get(key, "") for key in ("citation_title", "og:title", "twitter:title"))
    candidates = [title for title in shared if title != meta.get("og:site_name")]
    for selector in ("title:not(svg title)", "h1"):
        if node := page.css_first(selector):
            candidates.append(node.text())
    return next(filter(None, map(clean_line, candidates)), "")


def _is_gate(page: LexborHTMLParser, url: str, title: str, text: str) -> bool:
    address = urlsplit(url)
    if _GATE_HOST.fullmatch(address.hostname or ""):
        return True
    signs = [page.css_first("input[type=password]"), _SIGN_IN.search(title), _SIGN_IN.search(address.path)]
    signs_in = sum(map(bool, signs)) > 1
    return len(text) < _MAX_GATE_TEXT and bool(signs_in or _GATE_TITLE.fullmatch(title))


def _is_video(page: LexborHTMLParser) -> bool:
    """An article that embeds a video describes both, and stays a page."""
    entities = list(_entities(page))
    main = [inner for entity in entities for inner in _objects(entity.get("mainEntity")) if "@type" in inner]
    types = {str(name) for entity in main or entities for name in _listed(entity.get("@type", []))}
    return types - _FURNITURE - {"LearningResource"} == {"VideoObject"}


def _entities(page: LexborHTMLParser) -> Iterator[dict[str, Any]]:
    for script in page.css('script[type="application/ld+json"]'):
        with suppress(ValueError, RecursionError):
            for entity in _objects(json.loads(script.text(), strict=False)):
                yield from _objects(entity.get("@graph", entity))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in _listed(value) if isinstance(item, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
