"""The SPARQL that we send, the same to Oxigraph and to Virtuoso. Only checked IRIs and a language go in."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from recommender.knowledge.features import (
    COMMENT,
    DBO,
    DISAMBIGUATES,
    LABEL,
    LINK,
    REDIRECTS,
    SUBJECT,
    TYPE,
)

MAX_ROWS = 9_000
"""Virtuoso cuts an answer off at 10,000."""
CROWD = 300
"""A feature with more members, or an article with more links to it, says too little about any of them."""
SUMMARIES = (COMMENT, DBO + "abstract", DBO + "description")
"""Best first. Releases differ in which they have."""
_LONGEST_IRI = 1_000


class Ask(StrEnum):
    ABOUT = "about"
    LINKS = "links"
    MUTUAL = "mutual"
    BACKLINKS = "backlinks"
    MEMBERS = "members"


class Lookup(NamedTuple):
    """One question about one node. Its answer is a list of (predicate, other end), cached by itself."""

    ask: Ask
    node: str
    predicate: str = ""

    @property
    def is_capped(self) -> bool:
        """What leaves a node is bounded by the length of its article. What arrives is not."""
        return self.ask in (Ask.BACKLINKS, Ask.MEMBERS)

    @property
    def expected_rows(self) -> int:
        """On the English DBpedia, roughly. It only decides how many lookups share a query."""
        return {Ask.ABOUT: 30, Ask.LINKS: 250, Ask.MUTUAL: 60}.get(self.ask, CROWD // 2)


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return len(text.encode()) <= _LONGEST_IRI


def query_for(lookups: Sequence[Lookup], language: str) -> str:
    """Each row has ?p and ?o, and says what it answers: by ?ask and ?s, or by a lookup's place as ?ask.

    A capped lookup is a subquery with a limit of its own, so a hub starves no other. It has no ORDER BY,
    which would read all that links to the hub; an answer that reaches the limit is discarded instead.
    """
    branches = [_capped(place, lookup) for place, lookup in enumerate(lookups) if lookup.is_capped]
    for ask in (Ask.ABOUT, Ask.LINKS, Ask.MUTUAL):
        if nodes := " ".join(str(NamedNode(lookup.node)) for lookup in lookups if lookup.ask == ask):
            branches.append(
                f'SELECT DISTINCT ("{ask}" AS ?ask) ?s ?p ?o {{ VALUES ?s {{ {nodes} }} '
                f"{_leaving(ask, language)} }}"
            )
    union = "\nUNION ".join(f"{{ {branch} }}" for branch in branches)
    return f"SELECT ?ask ?s ?p ?o {{\n{union}\n}} LIMIT {MAX_ROWS}"


def _leaving(ask: Ask, language: str) -> str:
    if ask == Ask.LINKS:
        return f"?s <{LINK}> ?o"
    if ask == Ask.MUTUAL:
        return f"?s <{LINK}> ?o FILTER EXISTS {{ ?o <{LINK}> ?s }}"
    texts = ", ".join(f"<{predicate}>" for predicate in (LABEL, *SUMMARIES))
    return f"""?s ?p ?o FILTER(?p != <{LINK}> && (
        ?p = <{SUBJECT}>
        || (?p = <{TYPE}> && STRSTARTS(STR(?o), "{DBO}"))
        || (?p IN ({texts}) && (LANG(?o) = {Literal(language)} || LANG(?o) = ""))
        || (isIRI(?o) && STRSTARTS(STR(?p), "{DBO}") && ?p != <{DBO}wikiPageExternalLink>)))"""


def _capped(place: int, lookup: Lookup) -> str:
    if lookup.ask == Ask.MEMBERS:
        pattern = f"?o {NamedNode(lookup.predicate)} {NamedNode(lookup.node)}"
    else:
        pattern = (
            f"?o ?p {NamedNode(lookup.node)} FILTER(?p = <{LINK}> || "
            f'(STRSTARTS(STR(?p), "{DBO}") && ?p != <{REDIRECTS}> && ?p != <{DISAMBIGUATES}>))'
        )
    return f'SELECT DISTINCT ("{place}" AS ?ask) ?p ?o {{ {pattern} }} LIMIT {CROWD + 1}'
