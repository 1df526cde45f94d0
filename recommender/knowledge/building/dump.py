"""Streaming the pages out of a MediaWiki XML export."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urljoin
from xml.parsers import expat

from recommender.knowledge.building.files import Input
from recommender.knowledge.pack import PackError
from recommender.knowledge.titles import Edition

ARTICLE, FILE, TEMPLATE, CATEGORY = 0, 6, 10, 14
_FIELDS = {"sitename", "base", "namespace", "title", "ns", "text"}
_BLOCK = 1 << 18
_LONGEST_FIELD = 1 << 24  # MediaWiki itself stops at 2 MB a page.


@dataclass(frozen=True)
class Page:
    title: str
    """With its namespace's prefix, as in a dump."""
    text: str
    redirect: str = ""
    namespace: int = ARTICLE


@dataclass(frozen=True)
class Wiki:
    """What a dump says about itself."""

    name: str = "Wikipedia"
    language: str = "en"
    site: str = ""
    """What the addresses of its articles start with. By default, Wikipedia in its language."""
    credit: str = ""
    namespaces: Mapping[int, str] = field(default_factory=dict)
    """Their local names. The English ones work in every wiki."""
    everyday_words: Collection[str] = ()
    """In running text these name no concept. A large wiki needs none: it is seen to link them seldom."""

    @property
    def edition(self) -> Edition:
        return Edition(self.language)

    @property
    def category_prefix(self) -> str:
        return self.namespaces.get(CATEGORY, "Category") + ":"


Source = Path | tuple[Wiki, Sequence[Page]]


class Dump:
    """`wiki` is known at once, and `pages()` can be read once. Of several revisions the last one counts."""

    def __init__(self, file: Input) -> None:
        self._file, self._name = file, file.path.name
        self._parser = expat.ParserCreate()
        self._parser.buffer_text, self._parser.buffer_size = True, _BLOCK
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler = self._start_root
        self._parser.EndElementHandler = self._end
        self._language = ""
        self._namespace_key = ""
        self._namespaces: dict[int, str] = {}
        self._values: dict[str, str] = {}
        self._pieces: list[str] = []
        self._pages: list[Page] = []
        self._is_at_end = False
        self._wiki: Wiki | None = None
        while self._wiki is None and not self._is_at_end:
            self._feed()
        if self._wiki is None:
            raise PackError(f"{self._name} holds no pages.")
        self.wiki: Wiki = self._wiki

    def pages(self) -> Iterator[Page]:
        while self._pages or not self._is_at_end:
            pages, self._pages = self._pages, []
            yield from pages
            if not self._is_at_end:
                self._feed()

    def _feed(self) -> None:
        block = self._file.read(_BLOCK)
        self._is_at_end = not block
        if not self._language:
            block = block.lstrip()  # XML allows nothing before its declaration, but pasting adds it.
        try:
            self._parser.Parse(block, self._is_at_end)
        except (expat.ExpatError, ValueError, LookupError) as error:
            if not self._language:
                raise self._not_a_dump() from error
            if self._is_at_end:
                raise PackError(f"{self._name} is cut off. Download it again.") from error
            raise PackError(f"{self._name} is damaged: {error}.") from error
        if sum(map(len, self._pieces)) > _LONGEST_FIELD:
            raise PackError(f"{self._name} is damaged: a page is longer than MediaWiki allows.")

    def _not_a_dump(self) -> PackError:
        return PackError(f"{self._name} is not a MediaWiki XML dump, such as …-pages-articles.xml.bz2.")

    def _refuse_doctype(self, *declaration: object) -> None:
        """No dump has one, and without one there are no entities to expand."""
        raise self._not_a_dump()

    def _start_root(self, tag: str, attributes: dict[str, str]) -> None:
        if tag != "mediawiki":
            raise self._not_a_dump()
        language = attributes.get("xml:lang", "en").lower()
        if not re.fullmatch(r"[a-z]{2,8}(-[a-z0-9]{1,8})*", language):
            raise PackError(f"{self._name} gives {language[:20]!r} as its language, which is no such code.")
        self._language = "en" if language == "simple" else language.partition("-")[0]
        self._parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _FIELDS:
            self._parser.CharacterDataHandler = self._pieces.append
            self._namespace_key = attributes.get("key", "")
        elif tag == "redirect":
            self._values[tag] = attributes.get("title", "")
        elif tag == "page":
            self._wiki = self._wiki or self._site_info()
            self._values = {}

    def _end(self, tag: str) -> None:
        if tag in _FIELDS:
            self._parser.CharacterDataHandler = None
            self._values[tag] = "".join(self._pieces).strip()
            self._pieces.clear()
            if tag == "namespace" and self._values[tag]:
                self._namespaces[int(self._namespace_key)] = self._values[tag]
        elif tag == "page":
            title, text, redirect = (self._values.get(name, "") for name in ("title", "text", "redirect"))
            self._pages.append(Page(title, text, redirect, self._namespace_of(title)))

    def _namespace_of(self, title: str) -> int:
        """Exports before version 0.6 have no <ns>."""
        if number := self._values.get("ns"):
            return int(number)
        return next((key for key, name in self._namespaces.items() if title.startswith(name + ":")), ARTICLE)

    def _site_info(self) -> Wiki:
        name = self._values.get("sitename") or "Wikipedia"
        return Wiki(name, self._language, _site(self._values.get("base", "")), namespaces=self._namespaces)


def _site(main_page: str) -> str:
    if not re.match(r"https?://[^/\s]+/\S*$", main_page):
        return ""
    if found := re.match(r".*?(/wiki/|[?&]title=)", main_page):
        return found[0]
    return urljoin(main_page, ".")
