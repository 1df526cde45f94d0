"""Web addresses: which are accepted, and when two are the same resource."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop
from url_normalize import url_normalize

from crokodil.core.text import storable, within
from crokodil.library import wrappers

MAX_URL = 8000

_SCHEMES = ("http", "https")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BARE_ADDRESS = re.compile(r"([\w-]+\.)+[^\W\d_]{2,}(:\d+)?([/?#]\S*)?")
# Browsers and `urlsplit` skip control characters before a scheme, so they could hide one.
_BLANKS = "".join(letter for letter in map(chr, range(0x3001)) if letter < " " or letter.isspace())
_HOST = re.compile(r"[\w.:-]+")
_LINK_IN_TEXT = re.compile(
    r"(?:https?://|\bwww\.)(?:(?!\]\(|[,;]https?://)[^\s<>\"。，、；！？）】」])+", re.IGNORECASE
)
# Also without a scheme, as browsers write the title of a page that has none.
_ADDRESS_IN_TEXT = re.compile(
    r"(?:https?://|(?<![\w.@/-])[\w-]++(?:\.[\w-]++)++[/?])(?:(?!\]\(|[,;]https?://)[^\s<>\"“”«»。，、；！？）】」])+",
    re.IGNORECASE,
)
_CREDENTIALS = re.compile(r"^(https?://)[^/?#\\]*@", re.IGNORECASE)
_TRACKER = re.compile(
    r"(utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_cid|mc_eid|xtor|at_(medium|campaign))(=.*)?",
    re.IGNORECASE,
)
# Most addresses need neither tidying nor normalising, which would be the slowest step of an import.
_PLAIN = re.compile(
    r"https?://(?P<host>(?:(?!xn--)[a-z0-9]{1,20}(?:-[a-z0-9]{1,12}){0,3}\.)+[a-z]{2,20})"
    r"(?P<path>(?:/[\w~-][\w.~-]*)*)/?(?:\?(?P<query>\w+=[\w.~-]+(?:&\w+=[\w.~-]+)*))?"
    r"(?:#[\w.-]*)?",
    re.ASCII,
)
_MAX_PLAIN = 250  # So that the host cannot be too long for a name.
_FILE = re.compile(r"(/files/[0-9a-f]{64})/[\w.~%-]+", re.ASCII)
_PUNCTUATION = ".,;:!?'’”*"
_VIDEO_SITES = ("youtube.com", "youtu.be", "vimeo.com")


class Kind(TextChoices):
    PAGE = "page", gettext_lazy("Page")
    PDF = "pdf", gettext_lazy("PDF")
    VIDEO = "video", gettext_lazy("Video")
    AUDIO = "audio", gettext_lazy("Audio")
    IMAGE = "image", gettext_lazy("Image")
    SLIDES = "slides", gettext_lazy("Slides")
    DOCUMENT = "document", gettext_lazy("Document")
    CAPTIONS = "captions", gettext_lazy("Captions")


_KINDS = {"pdf": Kind.PDF, "pptx": Kind.SLIDES, "mp4": Kind.VIDEO, "webm": Kind.VIDEO, "mp3": Kind.AUDIO}
_ENDING = re.compile(rf"[^?#]*\.({'|'.join(_KINDS)})(?:[?#]|$)", re.IGNORECASE)


def clean_url(raw: str) -> str:
    """Return the address as it will be stored: as given, but with a scheme and without its saver in it."""
    is_plain = len(raw) <= _MAX_PLAIN and "?" not in raw and _PLAIN.fullmatch(raw)
    if is_plain or (len(raw) <= MAX_URL and is_file(raw)):
        return raw
    url = _within_limit(re.sub("[\t\r\n]", "", storable(raw)).strip(_BLANKS))
    url = storable(wrappers.anonymous(url)).strip(_BLANKS)
    if len(url) <= _MAX_PLAIN and _PLAIN.fullmatch(url):
        return url
    if scheme := _SCHEME.match(url):
        if scheme[1].lower() not in _SCHEMES:
            message = _("Only http and https links can be saved, not “%s:” addresses.")
            raise ValidationError(message % scheme[1].lower())
    elif _BARE_ADDRESS.fullmatch(url):
        url = _within_limit(f"https://{url}")
    try:
        parts = urlsplit(url)
        # Browsers read a backslash as a slash, and would go to another host than the one we show.
        host = parts.hostname or ""
        is_host = _HOST.fullmatch(host) and "\\" not in parts.netloc and host not in _SCHEMES
        if parts.scheme in _SCHEMES and is_host:
            _port = parts.port
            match_key(url)
            return url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)
    except ValueError:
        pass
    raise ValidationError(_("That is not a web address. One looks like https://example.org/page."))


def mended_url(stored: str) -> str:
    """As `clean_url`, for one that cannot be refused any more. A wrapper around a script stays, but bare."""
    try:
        return clean_url(stored)
    except ValidationError:
        return f"{stored.partition('?')[0]}?url={quote(wrappers.anonymous(stored), safe='')}"


def _within_limit(url: str) -> str:
    return within(MAX_URL, url, gettext_noop("The address"))


def match_key(url: str) -> str:
    """Reduce an address to what identifies its page.

    Left out: the scheme, credentials, "www.", a last slash, tracking parameters, the order of
    parameters, and a fragment unless it is an application's route or state ("#/inbox", "#gid=2").
    Changing this needs a migration of the stored keys, with `operations.rekeying`.
    """
    if file := _FILE.fullmatch(url):
        return file[1]
    if len(url) <= _MAX_PLAIN and (plain := _PLAIN.fullmatch(url)):
        return _key(*plain.groups(""))
    return _normalised_key(url)


@lru_cache(maxsize=1)  # `clean_url` tries it, and its caller then asks for it.
def _normalised_key(url: str) -> str:
    return _key(*urlsplit(url_normalize(url, strip_credentials=True, strip_text_fragment=True))[1:])


def _key(host: str, path: str, query: str, fragment: str = "") -> str:
    key = host.removeprefix("www.") + path.rstrip("/")
    if query and (query := _without_trackers(query)):
        key += f"?{query}"
    if fragment and re.search("[!/=]", fragment := _without_trackers(unquote(fragment))):
        key += f"#{storable(fragment)}"
    return key


def file_url(digest: str, name: str) -> str:
    """An upload's address on this site. Its content identifies it, so the same file is one resource."""
    return f"/files/{digest}/{quote(name, safe='')}"


def is_placeholder(url: str) -> bool:
    """As a data set's resources without an address get."""
    return site_of(url).endswith(".invalid")


def is_file(url: str) -> bool:
    return bool(_FILE.fullmatch(url))


def _without_trackers(query: str) -> str:
    kept = [field for field in query.split("&") if field and not _TRACKER.fullmatch(field)]
    return "&".join(sorted(kept, key=lambda field: field.partition("=")[0]))


def find_link(text: str) -> str | None:
    return next(iter(find_links(text)), None)


def find_links(text: str) -> list[str]:
    """The links in something pasted or shared, such as "Look https://e.org/a"."""
    text = text.strip()
    if found := _LINK_IN_TEXT.findall(text):
        return found if found == [text] else list(map(_without_punctuation, found))
    # "node.js" is more likely a search than a site.
    return [text] if _BARE_ADDRESS.fullmatch(text) and ("/" in text or text.startswith("www.")) else []


def with_anonymous_links(text: str) -> str:
    """Return what somebody wrote, with each link in it as it would be saved."""
    return _with_links(text, lambda link: _CREDENTIALS.sub(r"\1", wrappers.anonymous(link)))


def with_unwrapped_links(text: str) -> str:
    """Return a quoted text with its links unwrapped. The rest of such a link is its author's, and stays."""
    return _with_links(text, wrappers.unwrapped)


def _with_links(text: str, replace: Callable[[str], str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        link = _without_punctuation(found[0])
        return storable(replace(link)) + found[0][len(link) :] if len(link) <= MAX_URL else found[0]

    return _ADDRESS_IN_TEXT.sub(replaced, text) if "/" in text or "?" in text else text


def _without_punctuation(link: str) -> str:
    """Less what belongs to the sentence around it. Brackets that the link opened are its own."""
    link = link.rstrip(_PUNCTUATION)
    for opening, closing in ("()", "[]"):
        if link.endswith(closing) and link.count(closing) > link.count(opening):
            link = link[:-1].rstrip(_PUNCTUATION)
    return link


@lru_cache(maxsize=100)
def site_of(url: str) -> str:
    """Empty for an upload."""
    plain = _PLAIN.fullmatch(url)
    return (plain["host"] if plain else urlsplit(url).hostname or "").removeprefix("www.")


def readable(url: str) -> str:
    """What stands in for a missing title."""
    query = _without_trackers(urlsplit(url).query)
    return site_of(url) + readable_path(url) + (f"?{query[:40]}" if query else "")


def readable_path(url: str) -> str:
    if plain := _PLAIN.fullmatch(url):
        return plain["path"]
    return storable(unquote(url.rpartition("/")[2] if is_file(url) else urlsplit(url).path)).rstrip("/")


def kind_of(url: str) -> Kind:
    """As far as the address tells."""
    if ending := _ENDING.match(url):
        return _KINDS[ending[1].lower()]
    return Kind.VIDEO if site_of(url).removeprefix("m.") in _VIDEO_SITES else Kind.PAGE


def at_time(url: str, seconds: int) -> str:
    """The address that starts a video there. Vimeo and plain media files take the time in the fragment."""
    parts = urlsplit(url)
    if site_of(url).removeprefix("m.") in ("youtube.com", "youtu.be"):
        kept = [field for field in parts.query.split("&") if field and not field.startswith("t=")]
        return parts._replace(query="&".join([*kept, f"t={seconds}"]), fragment="").geturl()
    return parts._replace(fragment=f"t={seconds}").geturl()
