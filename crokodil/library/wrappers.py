"""Taking out of an address what tells others who saved it: wrappers, and fields that name a person.

Mail filters and apps wrap each link in one of their own, and Outlook's holds the reader's e-mail address.
Migrations import this module, so it must not touch the database. A new rule needs a migration too.
"""

import base64
import re
from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase, ascii_uppercase, digits
from urllib.parse import quote, unquote

# Not `urlsplit`, which cannot put every address together again as it was.
_PARTS = re.compile(
    r"(?P<start>(?:https?://)?(?:[^/?#\\]*@)?(?P<host>[\w.-]*?)\.?(?::\d*)?(?P<path>/[^?#]*)?)"
    r"(?P<query>\?[^#]*)?(?P<fragment>#.*)?",
    re.IGNORECASE | re.DOTALL,
)
_MICROSOFT = re.compile(
    r"([\w-]+\.)*(safelinks\.protection\.(outlook\.(com|de)|office365\.us|apps\.mil|partner\.outlook\.cn)/.*"
    r"|(office(365)?\.(com|net|us)|microsoft(\.com|\.us)?|microsoftonline\.cn)/.*safelinks?\.html)"
)
_WEB = re.compile("https?://", re.IGNORECASE)
_FIELD = re.compile(r"(?<=[?&#])(?:amp;)*([^=&?#]*)=([^&#]*)")

_EMAIL = re.compile(r"[^@\s/]{1,64}@[\w-]+(\.[\w-]+)+")
_ALWAYS_THE_READER = re.compile(r"utm_\w+|login_?hint|authuser|upn|.*(recipient|subscriber|empfaenger).*")
_MOSTLY_THE_READER = re.compile(r".*mail.*|_?(e|em|eml|u|uid|user(_?(id|name))?|contact|rcpt|ref)")
_ABOUT_A_PERSON = re.compile(
    r"\b(staff|people|persons?|personen|profile?s?|directory|authors?|contact|kontakt|mitarbeiter\w*"
    r"|search|suche|lookup)\b",
    re.IGNORECASE,
)
_SESSION_FIELDS = ("phpsessid", "jsessionid")
_SIGN_IN_FIELDS = ("access_token", "id_token", "refresh_token")
_SESSION_IN_PATH = re.compile(";jsessionid=[^/;]*", re.IGNORECASE)
_RUN_LENGTHS = {
    mark: length for length, mark in enumerate(f"{ascii_uppercase}{ascii_lowercase}{digits}-_", 2)
}


def anonymous(url: str) -> str:
    """Return the address without its wrappers and its personal fields. Any other is returned as it is."""
    url = unwrapped(url)
    if not (parts := _PARTS.fullmatch(url)):
        return url
    is_personal = partial(_is_personal, is_about_a_person=bool(_ABOUT_A_PERSON.search(parts["path"] or "")))
    query = _FIELD.sub(_unwrapped_field, _without(parts["query"] or "", is_personal))
    fragment = _without(
        parts["fragment"] or "", lambda name, v: name in _SIGN_IN_FIELDS or is_personal(name, v)
    )
    return _SESSION_IN_PATH.sub("", parts["start"]) + query + fragment


def unwrapped(url: str) -> str:
    """Return what is inside all of its wrappers, which need not be a web address."""
    while (parts := _PARTS.fullmatch(url)) and (inner := _inside(parts)) and len(inner) < len(url):
        url = inner
    return url


def _unwrapped_field(field: re.Match[str]) -> str:
    """A safelink can itself be inside a wrapper that is not known here."""
    if "safelink" in field[2].lower() and (inner := unwrapped(value := _decoded(field[2]))) != value:
        return field[0].removesuffix(field[2]) + quote(inner, safe="")
    return field[0]


def _inside(parts: re.Match[str]) -> str:
    place = f"{parts['host']}{parts['path'] or '/'}".lower()
    if _MICROSOFT.fullmatch(place):  # It must go even if it holds nothing, or nothing that can be saved.
        return _with_fragment(_field("url", parts), parts) or parts["start"]
    for pattern, read in _WRAPPERS:
        if pattern.fullmatch(place) and _WEB.match(inner := read(parts)):
            return _with_fragment(inner, parts)
    return ""


def _with_fragment(inner: str, parts: re.Match[str]) -> str:
    """As after any redirect, the wrapper's counts if the address has none."""
    return inner + (parts["fragment"] or "") if inner and "#" not in inner else inner


def _field(names: str, parts: re.Match[str], decode: Callable[[str], str] = str) -> str:
    """The first field with one of these names that holds a web address, or else any."""
    fields = _FIELD.findall(parts["query"] or "")
    values = [_decoded(decode(value)) for name, value in fields if name.lower() in names.split()]
    return next(filter(_WEB.match, values), values[0] if values else "")


def _decoded(value: str) -> str:
    """A plus stays one, and spaces and bytes that are not UTF-8 stay escaped."""
    text = unquote(value, errors="surrogateescape").strip()
    return re.sub(r"[\s\udc80-\udcff]", lambda odd: quote(odd[0], errors="surrogateescape"), text)


def _proofpoint_3(parts: re.Match[str]) -> str:
    """Stars stand for the characters that follow the address in Base64; two and a mark, for a run."""
    address, _end, rest = parts[0].partition("/v3/__")[2].rpartition("__;")
    taken = list(reversed(_from_base64(rest.partition("!")[0])))

    def put_back(stars: re.Match[str]) -> str:
        size, letters = _RUN_LENGTHS[stars[1]] if stars[1] else 1, ""
        while len(letters.encode()) < size:
            letters += taken.pop()
        return letters

    try:
        return re.sub(r"^(https?:/)(?!/)", r"\1/", re.sub(r"\*(?:\*([A-Za-z0-9_-]))?", put_back, address))
    except IndexError:  # It is cut short.
        return ""


def _from_base64(text: str) -> str:
    try:
        return base64.urlsafe_b64decode(f"{text}==").decode()
    except ValueError:
        return ""


def _wrappers() -> Iterator[tuple[str, Callable[[re.Match[str]], str]]]:
    """Each one's host and path, and how to read it."""
    proofpoint = r"urldefense(\.proofpoint)?\.(com|us)"
    yield f"{proofpoint}/v1/url", partial(_field, "u")
    yield f"{proofpoint}/v2/url", partial(_field, "u", decode=lambda u: u.replace("-", "%").replace("_", "/"))
    yield f"{proofpoint}/v3/.*", _proofpoint_3
    yield r"(www\.)?google\.(com?\.)?[a-z]{2,3}/url", partial(_field, "url q")
    yield r"(www\.|m\.)?youtube\.com/redirect", partial(_field, "q")
    yield r"lm?\.(facebook|instagram|messenger)\.com/(l\.php)?", partial(_field, "u")
    yield r"linkprotect\.cudasvc\.com/url", partial(_field, "a")
    yield r"[\w.-]+\.trendmicro\.com/wis/clicktime/v1/query", partial(_field, "url")
    yield r"secure-web\.cisco\.com/[^/]+/.+", lambda parts: _decoded(parts["path"].split("/", 2)[2])
    yield r"deref-(gmx|web|mail|1und1)(-\d+)?\.(net|de|com)/.*", partial(_field, "redirecturl")


_WRAPPERS = [(re.compile(place), read) for place, read in _wrappers()]


def _is_personal(name: str, value: str, *, is_about_a_person: bool) -> bool:
    """On a page that looks a person up, an e-mail address says which page it is."""
    if _ALWAYS_THE_READER.fullmatch(name) or (_MOSTLY_THE_READER.fullmatch(name) and not is_about_a_person):
        value = unquote(unquote(value))
        return bool(_EMAIL.fullmatch(value) or _EMAIL.fullmatch(_from_base64(value)))
    return name in _SESSION_FIELDS


def _without(part: str, is_unwanted: Callable[[str, str], bool]) -> str:
    """A query or a fragment, with its first sign, less some fields. A fragment may have a query too."""
    start = part.find("?") + 1 or 1
    fields = part[start:].split("&")
    named = ((field, *field.removeprefix("amp;").partition("=")) for field in fields)
    kept = [field for field, name, _equals, value in named if not is_unwanted(name.lower(), value)]
    return part[:start] + "&".join(kept) if kept else part[: start - 1]
