"""OAI-PMH 2.0, with records in Dublin Core."""

import re
from datetime import datetime
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from crokodil.enrichment.download import DownloadError, Outcome
from crokodil.feeds import items
from crokodil.feeds.documents import Document, UnreadableError, text_of
from crokodil.feeds.items import Item
from crokodil.library.models import TagType
from crokodil.library.tags import TypedTag

ROOT = "oai-pmh"

_ARGUMENTS = ("verb", "metadataPrefix", "set", "from", "until", "resumptionToken", "identifier")
_RESOLVERS = {
    "https://doi.org/": re.compile(
        r"(?:doi:? ?|info:doi/|info:eu-repo/\S{,100}/doi/)?(10\.\d{4,9}/\S+)", re.IGNORECASE
    ),
    "https://hdl.handle.net/": re.compile(r"(?:hdl: ?|info:hdl/)(\d[\d.]*/\S+)", re.IGNORECASE),
    "https://nbn-resolving.org/": re.compile(r"(urn:nbn:\S+)", re.IGNORECASE),
}
_FILE = re.compile(r"\.(pdf|docx?|pptx?|zip|jpe?g|png|mp[34]|epub)(?:[?#]|$)", re.IGNORECASE)
_MARKUP = re.compile(r"</(p|i|b|em|strong|su[bp]|span|a|div)>|<br ?/?>|&(#\d+|[a-z]{2,8});", re.IGNORECASE)
_PERSON = re.compile(r"([^\W\d][^\d,&]{,40}), ?([^\W\d][^\d,&(]{,40})(?:,? ?\(?\d{4}-(?:\d{4})?\)?\.?)?")
_BODY = re.compile(
    r"\b(universi|institu|depart|minist|facult|fakult|school|college|(of|for|für|inc|ltd)\b)", re.I
)
_MAX_CREATORS = 3


class Records(NamedTuple):
    items: list[Item]
    token: str
    """Empty on the last page."""
    answered_at: datetime | None


class ExpiredTokenError(DownloadError):
    pass


def arguments_in(url: str) -> dict[str, str]:
    return {name: value for name, value in parse_qsl(urlsplit(url).query) if name in _ARGUMENTS}


def request(url: str, arguments: dict[str, str]) -> str:
    """With these in place of the protocol's arguments that it has."""
    parts = urlsplit(url)
    own = [field for field in parts.query.split("&") if field and field.partition("=")[0] not in _ARGUMENTS]
    query = "&".join(filter(None, [*own, urlencode(arguments, quote_via=quote)]))
    return parts._replace(query=query, fragment="").geturl()


def name_of(document: Document) -> str:
    """From the answer to Identify."""
    return items.plain(text_of(document.tree().find("{*}Identify/{*}repositoryName")), items.MAX_TITLE)


def read(document: Document, *, with_creators: bool = False) -> Records:
    """The answer to ListRecords."""
    if document.root != ROOT:
        raise DownloadError(_("The repository answered with something other than records."), Outcome.PASSING)
    root = document.tree()
    codes = [error.get("code", "") for error in root.iterfind("{*}error")]
    if codes != ["noRecordsMatch"] and (codes or root.find("{*}ListRecords") is None):
        raise _refusal(codes[0] if codes else "")
    return Records(
        [_item(record, with_creators) for record in root.iterfind("{*}ListRecords/{*}record")],
        text_of(root.find("{*}ListRecords/{*}resumptionToken")),
        items.iso_date(text_of(root.find("{*}responseDate"))),
    )


def _refusal(code: str) -> DownloadError:
    if code == "badResumptionToken":
        return ExpiredTokenError(
            _("The repository lost our place, so the check begins again."), Outcome.PASSING
        )
    if code == "noSetHierarchy":
        return UnreadableError(_("The repository has no sets. Leave the set empty."))
    if code == "cannotDisseminateFormat":
        return UnreadableError(_("The repository does not offer its records in Dublin Core."))
    return UnreadableError(
        _("The repository refused to list its records (%s).") % (items.plain(code, 40) or "?")
    )


def _item(record: Element, with_creators: bool) -> Item:
    def values(name: str) -> list[str]:
        return list(filter(None, map(text_of, record.iterfind(f"{{*}}metadata/*/{{*}}{name}"))))

    identifier = text_of(record.find("{*}header/{*}identifier"))
    if record.find("{*}header[@status='deleted']") is not None:
        return Item("", identifier, is_deleted=True)
    creators = values("creator") if with_creators else []
    people = filter(None, map(_person, creators[:_MAX_CREATORS]))
    return Item(
        url=_address(values("identifier")),
        identifier=identifier,
        title=_text(next(iter(values("title")), ""), items.MAX_TITLE),
        summary=_text(max(values("description"), key=len, default=""), items.MAX_SUMMARY),
        tags=(*items.subject_tags(values("subject")), *people),
        date=items.iso_date(text_of(record.find("{*}header/{*}datestamp"))),
    )


def _text(text: str, limit: int) -> str:
    """Dublin Core is plain text, but journals put HTML into it."""
    return items.plain(text, limit, is_html=bool(_MARKUP.search(text)))


def _address(identifiers: list[str]) -> str:
    """The record's page; or else a DOI, a handle or a URN; or else its file."""
    given = [items.web_address(identifier) for identifier in identifiers]
    resolved = [
        items.web_address(resolver + quote(match[1], safe="/:;()"))
        for resolver, pattern in _RESOLVERS.items()
        for match in map(pattern.fullmatch, identifiers)
        if match
    ]
    return next(filter(None, [*(url for url in given if not _FILE.search(url)), *resolved, *given]), "")


def _person(creator: str) -> TypedTag | None:
    """Only the comma tells a person from a body."""
    name = _PERSON.fullmatch(items.plain(creator, 100))
    if not name or _BODY.search(creator) or len(creator.split()) > 6:
        return None
    return TypedTag.of(f"{name[2]} {name[1]}", TagType.PERSON)
