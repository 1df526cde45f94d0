"""Web addresses: which are accepted, and when two are the same resource."""

import hashlib
import re
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from url_normalize import url_normalize

from crokodil.core.text import storable, within

MAX_URL = 8000

_SCHEMES = ("http", "https")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"([\w-]+\.)+[^\W\d_]{2,}(:\d+)?([/?#]\S*)?")
_HOST = re.compile(r"[\w.:-]+")
_LINK_IN_TEXT = re.compile(r"(?:https?://|\bwww\.)(?:(?!\]\(|[,;]https?://)[^\s<>\"])+", re.IGNORECASE)
_TRACKER = re.compile(
    r"(utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_cid|mc_eid|xtor|at_(medium|campaign))(=.*)?",
    re.IGNORECASE,
)
_PUNCTUATION = ".,;:!?'’”*"
_VIDEO_SITES = ("youtube.com", "youtu.be", "vimeo.com")


class Kind(TextChoices):
    PAGE = "page", gettext_lazy("Page")
    PDF = "pdf", gettext_lazy("PDF")
    VIDEO = "video", gettext_lazy("Video")


def clean_url(raw: str) -> str:
    """Return the address as it will be stored: as given, but with a scheme and without a password."""
    url = within(MAX_URL, re.sub("[\t\r\n]", "", storable(raw)), _("The address"))
    if scheme := _SCHEME.match(url):
        if scheme[1].lower() not in _SCHEMES:
            message = _("Only http and https links can be saved, not “%s:” addresses.")
            raise ValidationError(message % scheme[1].lower())
    elif _BARE_ADDRESS.fullmatch(url):
        url = f"https://{url}"
    try:
        parts = urlsplit(url)
        # Browsers read a backslash as a slash, and would go to another host than the one we show.
        host = parts.hostname or ""
        if parts.scheme and _HOST.fullmatch(host) and "\\" not in parts.netloc and host not in _SCHEMES:
            _port = parts.port
            match_key(url)
            return url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)
    except ValueError:
        pass
    raise ValidationError(_("That is not a web address. One looks like https://example.org/page."))


def match_key(url: str) -> str:
    """Reduce an address to what identifies its page.

    Left out: the scheme, credentials, "www.", a last slash, tracking parameters, the order of
    parameters, and a fragment unless it is an application's route or state ("#/inbox", "#gid=2").
    Changing this needs a migration of every stored key.
    """
    parts = urlsplit(url_normalize(url, strip_credentials=True, strip_text_fragment=True))
    key = parts.netloc.removeprefix("www.") + parts.path.rstrip("/")
    if query := _without_trackers(parts.query):
        key += f"?{query}"
    fragment = _without_trackers(unquote(parts.fragment))
    if re.search("[!/=]", fragment):
        key += f"#{storable(fragment)}"
    return key


def _without_trackers(query: str) -> str:
    kept = [field for field in query.split("&") if field and not _TRACKER.fullmatch(field)]
    return "&".join(sorted(kept, key=lambda field: field.partition("=")[0]))


def digest_of(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def find_link(text: str) -> str | None:
    return next(iter(find_links(text)), None)


def find_links(text: str) -> list[str]:
    """The links in something pasted or shared, such as "Look https://e.org/a"."""
    text = text.strip()
    if found := _LINK_IN_TEXT.findall(text):
        return found if found == [text] else list(map(_without_punctuation, found))
    # "node.js" is more likely a search than a site.
    return [text] if _BARE_ADDRESS.fullmatch(text) and ("/" in text or text.startswith("www.")) else []


def _without_punctuation(link: str) -> str:
    """Less what belongs to the sentence around it. Brackets that the link opened are its own."""
    link = link.rstrip(_PUNCTUATION)
    for opening, closing in ("()", "[]"):
        if link.endswith(closing) and link.count(closing) > link.count(opening):
            link = link[:-1].rstrip(_PUNCTUATION)
    return link


def site_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def readable(url: str) -> str:
    """What stands in for a missing title."""
    query = _without_trackers(urlsplit(url).query)
    return site_of(url) + readable_path(url) + (f"?{query[:40]}" if query else "")


def readable_path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")


def kind_of(url: str) -> Kind:
    path = urlsplit(url).path.lower()
    if path.endswith(".pdf"):
        return Kind.PDF
    if path.endswith((".mp4", ".webm")) or site_of(url).removeprefix("m.") in _VIDEO_SITES:
        return Kind.VIDEO
    return Kind.PAGE
