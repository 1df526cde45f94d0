"""What DBpedia says about a concept: F of Beldjoudi and Seridi (2018), a set of (predicate, object) pairs.

We keep categories and the ontology's relations to other articles. We leave out types, which are often wrong
(Photosynthesis is a dbo:Election), and literals, which lead nowhere. The patterns for maintenance categories
and for list and date pages are English; namespaces and bare years are recognised in any language.
"""

import re
from collections.abc import Set
from typing import NamedTuple
from urllib.parse import unquote

DBO = "http://dbpedia.org/ontology/"
SUBJECT = "http://purl.org/dc/terms/subject"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
COMMENT = "http://www.w3.org/2000/01/rdf-schema#comment"
LINK = DBO + "wikiPageWikiLink"
REDIRECTS = DBO + "wikiPageRedirects"
DISAMBIGUATES = DBO + "wikiPageDisambiguates"

_RESOURCE = re.compile(r"http://(?:([a-z-]+)\.)?dbpedia\.org/resource/(.+)")
_BOOKKEEPING = re.compile(r"wikiPage|(thumbnail|timeZone|soundRecording|termPeriod|careerStation)$")
_MAINTENANCE = re.compile(
    r"""\b(articles|pages)\ (with|without|containing|needing|using|lacking|to\ be|that|which|in\ need)\b
    | ^(Wikipedia\ \w+|Webarchive|CS1|Use\ \w+\ (dates|English)|Commons\ category|Coordinates\ (not\ )?on)\b
    | \b(stubs?|templates?|redirects|Wikidata|disambiguation\ pages|set\ ind(ices|ex\ articles))$
    | ^(Redirects\ (from|to)|Unprintworthy|Short\ description|Harv\ and\ Sfn)\b
    | ^(Main\ topic|(Very\ )?good|Featured|Spoken|Vital|Broad-concept)\ articles | ^Articles\ (?!of\ )
    | ^(Year|Date|Place)\ of\ (birth|death)\ | ^(Possibly\ )?living\ people$
    | ^\d+s?(\ BCE?)?\ (births|deaths)$""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = "(January|February|March|April|May|June|July|August|September|October|November|December)"
_NO_ARTICLE = re.compile(
    rf"""[^\W\d_]{{3,}}:\S.* | .*\(disambiguation\)
    | (Lists?|Outline|Glossary|Timeline|Bibliography)\ of\ .* | Index\ of\ .*articles.*
    | (AD\ )?\d{{1,4}}s?(\ (BCE?|AD|CE|\((year|decade)\)))? | \d{{3,4}}s?\ in\ .*
    | \d+(st|nd|rd|th)\ (century|millennium)(\ BCE?)?
    | {_MONTH}(\ \d{{1,4}})? | \d{{1,2}}\ {_MONTH}""",
    re.VERBOSE,
)


class Feature(NamedTuple):
    predicate: str
    object: str

    @property
    def is_category(self) -> bool:
        return self.predicate == SUBJECT

    @property
    def key(self) -> str:
        """Such as "Category:Botany" or "birthPlace Warsaw". No IRI holds a space or a <, so it is unique."""
        found = _RESOURCE.fullmatch(self.object)
        name = f"<{self.object}>" if not found else f"<{found[1]}>{found[2]}" if found[1] else found[2]
        if self.is_category:
            return name
        relation = self.predicate.removeprefix(DBO)
        return f"{relation if relation != self.predicate else f'<{relation}>'} {name}"

    @property
    def label(self) -> str:
        """Such as "Plant physiology" or "birth place: Warsaw"."""
        found = _RESOURCE.fullmatch(self.object)
        name = re.sub("_+", " ", unquote(found[2] if found else _last_part(self.object)))
        return name.split(":", 1)[-1] if self.is_category else f"{relation_words(self.predicate)}: {name}"


def relation_words(predicate: str) -> str:
    """Such as "birth place" for dbo:birthPlace. A plain link has none."""
    if predicate == LINK:
        return ""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", _last_part(predicate)).lower()


def is_bookkeeping(predicate: str) -> bool:
    """Whether it is about the page or its extraction, or is outside the ontology."""
    if predicate == SUBJECT:
        return False
    return not predicate.startswith(DBO) or bool(_BOOKKEEPING.match(predicate.removeprefix(DBO)))


def is_maintenance(category: str) -> bool:
    """Whether a category's name serves Wikipedia's editors, or only says when somebody lived."""
    return bool(_MAINTENANCE.search(category))


def is_feature(pair: Feature) -> bool:
    if is_bookkeeping(pair.predicate) or not _RESOURCE.fullmatch(pair.object):
        return False
    # Names with two underscores are nodes that the extraction makes up, such as Marie_Curie__Tenure__1.
    return not is_maintenance(pair.label) if pair.is_category else "__" not in pair.object


def is_readable(title: str) -> bool:
    """Whether, by its title, a page is worth offering: no category, file, list, date or disambiguation."""
    return "  " not in title and not _NO_ARTICLE.fullmatch(title)


def jaccard(a: Set[object], b: Set[object]) -> float:
    """|a ∩ b| / |a ∪ b|, and 0 for empty sets."""  # noqa: RUF002
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0


def _last_part(iri: str) -> str:
    return re.split("[/#]", iri)[-1]
