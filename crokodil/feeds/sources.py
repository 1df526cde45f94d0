"""One step of a check: finding out what an address is, or reading the next document of it.

A step changes the subscription only in memory. Its `progress` says where the next step goes on.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import unquote

from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.enrichment.download import Download, DownloadError, Outcome
from crokodil.feeds.documents import Document, UnreadableError, fetch
from crokodil.feeds.items import Item
from crokodil.feeds.models import Kind, Subscription
from crokodil.feeds.readers import feed, oai, page, sitemap
from crokodil.library.links import site_of

MAX_SITEMAPS = 500
MAX_PAGES = 5000
_TRIES_AT_A_SITEMAP = 3
_KINDS = {
    "rss": Kind.RSS,
    "rdf": Kind.RSS,
    "feed": Kind.ATOM,
    "urlset": Kind.SITEMAP,
    "sitemapindex": Kind.INDEX,
}
_SCHEME = re.compile(r"https?://(www\.)?", re.IGNORECASE)


@dataclass
class Step:
    items: list[Item] = field(default_factory=list)
    is_last: bool = True
    only_changes: bool = False
    """The source was asked only for what is new."""


def next_step(subscription: Subscription) -> Step:
    """Raises DownloadError."""
    if not subscription.kind:
        return _discover(subscription)
    if subscription.kind == Kind.OAI:
        return _list_records(subscription)
    if subscription.progress.get("sitemaps"):
        return _read_listed_sitemap(subscription)
    got = fetch(subscription.source, subscription.conditions)
    return Step(only_changes=True) if got.is_unchanged else _read(subscription, got, Document.of(got))


def _discover(subscription: Subscription) -> Step:
    if subscription.oai_set or "verb" in oai.arguments_in(subscription.address):
        return _identify(subscription)
    url = subscription.address
    try:
        document = Document.of(got := fetch(url))
        if document.root not in (*_KINDS, oai.ROOT) and (advertised := page.advertised(document)):
            document = Document.of(got := fetch(url := advertised))
    except DownloadError as error:
        if error.outcome != Outcome.BUSY and "oai" in url.lower():
            with suppress(DownloadError):  # Some repositories answer with an error if there is no verb.
                return _identify(subscription)
        raise
    if document.root in _KINDS:
        step = _read(subscription, got, document)
        subscription.source = url
        return step
    if document.root == oai.ROOT:
        return _identify(subscription)
    with suppress(DownloadError):
        return _identify(subscription)
    raise UnreadableError(_("This is no feed, sitemap or OAI-PMH repository, nor a page that has a feed."))


def _read(subscription: Subscription, got: Download, document: Document) -> Step:
    if document.root not in _KINDS:
        raise UnreadableError(_("The address no longer gives a feed or a sitemap."))
    if document.root in feed.ROOTS:
        title, items = feed.read(document)
        _name(subscription, title)
        step = Step(items)
    else:
        subscription.progress["site"] = site_of(document.url)
        step = _read_sitemap(subscription, document)
    subscription.kind = _KINDS[document.root]
    # The sitemaps of an index may change though it does not.
    subscription.conditions = {} if subscription.kind == Kind.INDEX else dict(got.conditions)
    return step


def _name(subscription: Subscription, name: str) -> None:
    subscription.name = subscription.name or name[:200]


def _read_sitemap(subscription: Subscription, document: Document) -> Step:
    progress, listed = subscription.progress, sitemap.read(document)
    own = [item for item in listed if item.url and site_of(item.url) == progress["site"]]
    tally(subscription, "foreign", len(listed) - len(own))
    if document.root == sitemap.INDEX:
        sitemaps = list(dict.fromkeys([*progress.get("sitemaps", []), *(item.url for item in own)]))
        tally(subscription, "unread", len(sitemaps[MAX_SITEMAPS:]))
        progress["sitemaps"], own = sitemaps[:MAX_SITEMAPS], []
    return Step(own, is_last=progress.get("read", 0) >= len(progress.get("sitemaps", [])))


def _read_listed_sitemap(subscription: Subscription) -> Step:
    """One that cannot be read does not hold up the others for long."""
    progress = subscription.progress
    url = progress["sitemaps"][progress.get("read", 0)]
    tally(subscription, "read", 1)
    try:
        document = Document.of(fetch(url))
        if document.root in (sitemap.PAGES, sitemap.INDEX):
            return _read_sitemap(subscription, document)
    except DownloadError as error:
        may_pass = error.outcome == Outcome.PASSING and subscription.failures + 1 < _TRIES_AT_A_SITEMAP
        if may_pass or error.outcome == Outcome.BUSY:
            raise
    tally(subscription, "unread", 1)
    return Step(is_last=progress["read"] >= len(progress["sitemaps"]))


def _identify(subscription: Subscription) -> Step:
    document = Document.of(fetch(oai.request(subscription.address, {"verb": "Identify"})))
    if document.root != oai.ROOT:
        raise UnreadableError(_("This is not an OAI-PMH repository."))
    _name(subscription, oai.name_of(document))
    subscription.kind, subscription.source = Kind.OAI, oai.request(subscription.address, {})
    return Step(is_last=False)


def _list_records(subscription: Subscription) -> Step:
    progress = subscription.progress
    document = Document.of(fetch(oai.request(subscription.source, _arguments(subscription))))
    records = oai.read(document, with_creators=subscription.tags_creators)
    tally(subscription, "read", 1)
    # Some keep one token for a whole list, so only the same records again show a circle.
    is_repeat = (records.token, _last_of(records)) == (progress.get("token"), progress.get("last"))
    if records.token and (is_repeat or progress["read"] >= MAX_PAGES):
        raise UnreadableError(_("The repository’s list of records does not end."))
    # A day early, for repositories that stamp records in local time.
    progress.setdefault("began", str((records.answered_at or timezone.now()).date() - timedelta(days=1)))
    progress.update(token=records.token, last=_last_of(records))
    return Step(records.items, is_last=not records.token, only_changes=subscription.since is not None)


def _last_of(records: oai.Records) -> str:
    return records.items[-1].identifier if records.items else ""


def _arguments(subscription: Subscription) -> dict[str, str]:
    if token := subscription.progress.get("token"):
        return {"verb": "ListRecords", "resumptionToken": token}
    # Every repository must take days, whatever its granularity.
    chosen = {"set": subscription.oai_set, "from": str(subscription.since or "")}
    return {"verb": "ListRecords", "metadataPrefix": "oai_dc"} | {k: v for k, v in chosen.items() if v}


def next_since(subscription: Subscription) -> date | None:
    """For a check that has come to its end."""
    began = subscription.progress.get("began")
    return date.fromisoformat(began) if began else None


def wanted(subscription: Subscription, items: list[Item]) -> list[Item]:
    usable = [item for item in items if (item.identifier if item.is_deleted else item.url)]
    tally(subscription, "addressless", len(items) - len(usable))
    return [item for item in usable if item.is_deleted or _starts_with(item.url, subscription.prefix)]


def _starts_with(url: str, prefix: str) -> bool:
    """Whatever the scheme, and with or without "www."."""
    bare = unquote(_SCHEME.sub("", url, count=1))
    prefix = unquote(_SCHEME.sub("", prefix, count=1))
    return ("/" + bare.partition("/")[2] if prefix.startswith("/") else bare).startswith(prefix)


def tally(subscription: Subscription, what: str, count: int) -> None:
    subscription.progress[what] = subscription.progress.get(what, 0) + count
