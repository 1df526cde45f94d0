"""Telling from an address alone that requesting it could do something, or use up a secret.

A link that is held back by mistake costs one click. So words count in doubt, but not on sites and in
folders whose pages are about words.
"""

import re
from enum import Enum
from urllib.parse import parse_qsl, unquote, urlsplit

from crokodil.core.text import searchable


class Hazard(Enum):
    ACTION = "action"
    SECRET = "secret"
    SIGNATURE = "signature"
    """Sites also sign the downloads to which they redirect just anybody."""


# Words are in lower case, without accents, and without what stood between them.
_ACTS = (
    "unsub(scribe|scription)?|optout|optin|log(out|off)|sign(out|off)|magic(link|login)|onetime(link|login)|rsvp"
    "|abmeld(en|ung)|abbestell(en|ung)|austragen|ausloggen|einmallink"
)
_MAY_ACT = (
    "confirm(ation)?|verif(y|ication)|validate|(de|re)?activat(e|ion)|reset|recover|delete|remove|cancel|revoke"
    "|accept|decline|approve|reject|unlock|unfollow|subscribe|vote|redeem"
    "|bestae?tig(en|ungs?)|verifizier(en|ung)|(de)?aktivier(en|ungs?)|zurue?cksetzen|loe?sch(en|ung)|entfernen"
    "|stornier(en|ung)|kue?ndigen|annehmen|ablehnen|freischalt(en|ung)|abstimmen"
)
_ACCOUNT = (
    "accounts?|users?|e?mails?|newsletters?|subscri(ptions?|bers?)|passwor[dt]s?|auth|signup|registration|order"
    "|booking|invit(e|ation)s?|konto|benutzer|kennwort|abo|anmeldung|registrierung|bestellung|termin|einladung"
)
_FILLER = "my|me|do|wp|api|list|link|all|now|double|one|click|special|spezial|mein|adresse|address|from|vom"
_BEFORE_A_SECRET = re.compile(
    f"{_ACCOUNT}|log[io]n|signin|sso|magic|token|secret|otp|otl|once|onetime|callback|session|anmelden|einloggen"
)
_WORD = re.compile(f"(?P<acts>{_ACTS})|(?P<may_act>{_MAY_ACT})|(?P<account>{_ACCOUNT})|{_FILLER}|\\d+")
_PHRASE = re.compile(f"(?:{_ACTS}|{_MAY_ACT}|{_ACCOUNT}|{_FILLER}|\\d++)+")
_LONGEST_PHRASE = 50

_REFERENCE_SITE = re.compile(
    r"(.*\.)?(wikipedia|wiktionary|wikihow|readthedocs|docs?|developers?|help|hilfe|support|dict(ionary)?)\..*"
)
_REFERENCE_FOLDER = re.compile(
    r"wiki|docs?|documentation|reference|manual|man|help|hilfe|support|faq|kb|blog|news|articles?|artikel|learn"
    r"|tutorials?|guides?|ratgeber|howto|questions|tag(s|ged)?|topics?|thema|categor(y|ies)|search|suche|browse"
    r"|dictionary|define|definition|thesaurus|glossar(y)?|lexikon|woe?rterbuch|rechtschreibung|wb|blob|tree"
)
_ONE_TIME_SITE = re.compile(r"(.*\.)?(onetimesecret\.com|privnote\.com|pwpush\.com)")
_COMMAND = re.compile(r"a[ck]tion|act|a|do|cmd|command|op|task|mode|method|event|page|view|route|type")
_SECRET_FIELD = re.compile(
    r"(?!.*(page|next|resumption|continuation)).*token|.*(secret|passwor[dt]|kennwort)|pwd|passwd|otp|jwt|nonce"
    r"|wpnonce|sesskey|(api|access|auth|login|session)key|session(id)?|magic(link)?|zugangscode|einmalcode"
    f"|(oob|auth|login|{_MAY_ACT})(code|key|hash|id)"
)
_MAY_BE_SECRET_FIELD = re.compile(r".*(key|code)|hash|auth|ticket|sid|tok|tk|t|k|schlue?ssel")
_SIGNATURE_FIELD = re.compile(r".*signature?|sig|hmac|x(amz|goog)(credential|securitytoken)|keypairid")
_JWT = re.compile(r"eyJ[\w-]{8,}\.[\w-]{8,}\.")
_RANDOM = re.compile(
    r"[0-9a-f]{8}-[0-9a-f-]{27}|\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{12,}|[a-z]{32}", re.IGNORECASE
)


def hazard_of(url: str) -> Hazard | None:
    """Return what makes this address unsafe to request unasked, if anything. Its fragment is never sent."""
    parts = urlsplit(url)
    host, steps = parts.hostname or "", [step for step in unquote(parts.path).split("/") if step]
    fields = [(_bare(name), value) for name, value in parse_qsl(parts.query, keep_blank_values=True)]
    fields = [(name, value) for name, value in fields if not name.startswith("utm")]
    if _REFERENCE_SITE.fullmatch(host) or any(
        _REFERENCE_FOLDER.fullmatch(_bare(step)) for step in steps[:-1]
    ):
        steps = steps if _RANDOM.search("/".join(steps[-1:])) else []
    if _is_action(host, steps, fields):
        return Hazard.ACTION
    if _has_secret(host, steps, fields) or _JWT.search(parts.path):
        return Hazard.SECRET
    if any(value and _SIGNATURE_FIELD.fullmatch(name) for name, value in fields):
        return Hazard.SIGNATURE
    return Hazard.SECRET if _JWT.search(parts.query) else None


def _is_action(host: str, steps: list[str], fields: list[tuple[str, str]]) -> bool:
    """A word such as "delete" needs something to act on, or has to come first."""
    commands = [value if _COMMAND.fullmatch(name) else name for name, value in fields]
    if any(_kinds_of_words(command) & {"acts", "may_act"} for command in commands):
        return True
    kinds = [_kinds_of_words(step) for step in steps]
    found = set().union(*kinds)
    has_object = (
        fields or "account" in found or any(step.isdecimal() or _RANDOM.search(step) for step in steps)
    )
    if "acts" in found or ("may_act" in found and (has_object or "may_act" in kinds[0])):
        return True
    return host.count(".") > 1 and "acts" in _kinds_of_words(host.partition(".")[0])


def _has_secret(host: str, steps: list[str], fields: list[tuple[str, str]]) -> bool:
    is_about_access = any(_BEFORE_A_SECRET.fullmatch(_bare(step)) for step in steps)
    for name, value in fields:
        is_code = _RANDOM.search(value) or (is_about_access and len(value) > 3)
        if value and (_SECRET_FIELD.fullmatch(name) or (is_code and _MAY_BE_SECRET_FIELD.fullmatch(name))):
            return True
    if _ONE_TIME_SITE.fullmatch(host):
        return bool(steps)
    return is_about_access and any(map(_RANDOM.search, [*steps, *(value for _name, value in fields)]))


def _kinds_of_words(text: str) -> set[str | None]:
    """Empty unless it consists of known words, as "reset-password.php" does and "how-to-reset" does not."""
    phrase = _bare(_RANDOM.sub("", text))
    if len(phrase) > _LONGEST_PHRASE or not _PHRASE.fullmatch(phrase):
        return set()
    return {word.lastgroup for word in _WORD.finditer(phrase)}


def _bare(text: str) -> str:
    return re.sub(r"\.(php|aspx?|ashx|jsp|cgi|cfm|do|html?)$|[\W_]", "", searchable(text))
