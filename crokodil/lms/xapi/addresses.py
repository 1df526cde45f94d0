"""An activity's id is often the address at which one learner opened it, with their token or name in it."""

import re
from urllib.parse import unquote

EMAIL = re.compile(r"[\w+-]@[\w-]{1,63}\.\w")
_SECRET = re.compile(
    r"token|key|secret|sess|sig|auth|pass|mail|user|learner|student|actor|registration|endpoint|expires|^utm_",
    re.IGNORECASE,
)
_HARMLESS = re.compile(r"(id|v|p|page|page_id|cmid|chapterid|list|lang|action|subContentId)=[\w.-]{1,40}")


def _parts(iri: str) -> tuple[str, list[str], str]:
    rest, _mark, fragment = iri.partition("#")
    base, _mark, query = rest.partition("?")
    base = re.sub(r"^(\w+://)[^/]*@", r"\1", base)
    base = re.sub(r";jsessionid=.*", "", base, flags=re.IGNORECASE)
    fields = [field for field in query.split("&") if field and not _SECRET.search(field.partition("=")[0])]
    return base, fields, "" if "=" in fragment and _SECRET.search(fragment) else fragment


def without_secrets(iri: str) -> str:
    """What is the same for everybody who uses the activity."""
    base, fields, fragment = _parts(iri)
    return base + (f"?{'&'.join(fields)}" if fields else "") + (f"#{fragment}" if fragment else "")


def publishable(iri: str) -> str:
    """The address to show and to fetch. Empty unless all that is left is known to be harmless."""
    base, fields, fragment = _parts(iri)
    is_web = base.lower().startswith(("http://", "https://"))
    is_plain = all(map(_HARMLESS.fullmatch, fields)) and "=" not in fragment
    url = without_secrets(iri)
    return url if is_web and is_plain and not EMAIL.search(unquote(url)) else ""
