"""Reading DBpedia's files, and what they say about concepts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import IO, cast

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from recommender.knowledge.building.dump import Wiki
from recommender.knowledge.building.files import opened
from recommender.knowledge.pack import PackError
from recommender.knowledge.titles import normal_title

DBO = "http://dbpedia.org/ontology/"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
COMMENT = "http://www.w3.org/2000/01/rdf-schema#comment"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SUBJECT = "http://purl.org/dc/terms/subject"
BROADER = "http://www.w3.org/2004/02/skos/core#broader"
LINK = DBO + "wikiPageWikiLink"
REDIRECTS = DBO + "wikiPageRedirects"
DISAMBIGUATES = DBO + "wikiPageDisambiguates"
_DESCRIPTIONS = {COMMENT, DBO + "abstract", DBO + "description"}


def read_triples(path: Path) -> Iterator[Quad]:
    """N-Triples or Turtle. Odd IRIs are let through, since DBpedia's own files have some."""
    with opened(path) as file:
        has_mark = file.read(3) == b"\xef\xbb\xbf"
    with opened(path) as file:
        file.read(3 if has_mark else 0)
        try:
            yield from parse(cast(IO[bytes], file), RdfFormat.TURTLE, lenient=True, rename_blank_nodes=True)
        except (SyntaxError, MemoryError) as error:
            cause = re.sub(r"[\x00-\x1f]", " ", str(error))[:200]
            raise PackError(f"{path.name} is not whole N-Triples or Turtle in UTF-8: {cause}") from error


@dataclass
class Facts:
    """What the triples say about the titles of the wiki's own DBpedia chapter."""

    wiki: Wiki
    titles: set[str] = field(default_factory=set)
    redirects: dict[str, str] = field(default_factory=dict)
    options: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    categories: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    links: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    summaries: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = ("Category", "File", "Template", "Wikipedia", *self.wiki.namespaces.values())
        self._other_pages = tuple(f"{name}:" for name in names)
        self._edition = self.wiki.edition

    def note(self, triple: Quad) -> None:
        subject, predicate, value = self._title(triple.subject), triple.predicate.value, triple.object
        target = self._title(value)
        if not subject or subject.startswith(self._other_pages):
            return
        self.titles.add(subject)
        if isinstance(value, Literal):
            if predicate in _DESCRIPTIONS and value.language in (None, self.wiki.language):
                self.summaries.setdefault(subject, value.value[:2000])
        elif predicate == SUBJECT and target.startswith(self.wiki.category_prefix):
            self.categories[subject].append(intern(target.partition(":")[2]))
        elif target and not target.startswith(self._other_pages):
            self._note_relation(subject, predicate, target)

    def _note_relation(self, subject: str, predicate: str, target: str) -> None:
        if predicate != LINK:  # A mere link may lead to no article.
            self.titles.add(target)
        if predicate == REDIRECTS:
            self.redirects[subject] = target
        else:
            (self.options if predicate == DISAMBIGUATES else self.links)[subject].append(target)

    def _title(self, node: object) -> str:
        title = self._edition.title(node.value) if isinstance(node, NamedNode) else None
        # With two underscores, DBpedia names a part of an infobox, such as one office that someone held.
        return intern(normal_title(title)) if title and "  " not in title else ""
