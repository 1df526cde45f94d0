"""The one pass over the dump. Articles are parsed and put on disk, to be read again by later steps."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from recommender.knowledge.building import signs
from recommender.knowledge.building.dump import ARTICLE, CATEGORY, TEMPLATE, Page, Wiki
from recommender.knowledge.building.wikitext import Wikitext, link_title, redirect_in, template_name
from recommender.knowledge.titles import normal_title


class Article(NamedTuple):
    title: str
    summary: str
    opening: str
    links: list[tuple[str, str]]
    categories: list[str]
    templates: list[str]


@dataclass
class Reading:
    folder: Path
    titles: set[str] = field(default_factory=set)
    redirects: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)
    """Of each category that has a page."""
    hidden: set[str] = field(default_factory=set)
    disambiguating: frozenset[str] = signs.DISAMBIGUATING
    """The templates that make a page a disambiguation page."""

    def articles(self) -> Iterator[Article]:
        with (self.folder / "articles").open("rb") as lines:
            yield from (Article(*json.loads(line)) for line in lines)

    def texts(self) -> Iterator[tuple[str, str]]:
        with (self.folder / "texts").open("rb") as lines:
            yield from map(json.loads, lines)

    def is_shown(self, category: str) -> bool:
        return category not in self.hidden and not signs.is_maintenance(category)


class _Templates:
    """Learns from the dump's own templates which of them carry a behaviour switch, in any language."""

    def __init__(self) -> None:
        self.switches: dict[str, set[str]] = {"__disambig__": set(), "__hiddencat__": set()}
        self.redirects: dict[str, str] = {}

    def note(self, name: str, page: Page, redirect: str, wikitext: Wikitext) -> None:
        if redirect:
            self.redirects[template_name(name)] = template_name(redirect.partition(":")[2])
            return
        included = re.sub(r"<noinclude>.*?(</noinclude>|\Z)", "", page.text, flags=re.DOTALL)
        if "__" in included and "{{#" not in included:  # Under a condition, a switch proves nothing.
            for switch in self.switches.keys() & wikitext.parse(included).templates:
                self.switches[switch].add(template_name(name))

    def carrying(self, switch: str, known: frozenset[str]) -> frozenset[str]:
        names = known | self.switches[switch]
        return names | {alias for alias, target in self.redirects.items() if target in names}


def read_pages(folder: Path, wiki: Wiki, pages: Iterable[Page]) -> Reading:
    reading, wikitext, templates = Reading(folder), Wikitext(wiki), _Templates()
    category_templates: dict[str, list[str]] = {}
    with (folder / "articles").open("wb") as articles, (folder / "texts").open("wb") as texts:
        for page in pages:
            title, redirect = normal_title(page.title), link_title(page.redirect or redirect_in(page.text))
            name = normal_title(title.partition(":")[2] or title)
            if page.namespace == TEMPLATE:
                templates.note(name, page, redirect, wikitext)
            elif page.namespace == CATEGORY and not redirect:
                parsed = wikitext.parse(page.text)
                reading.parents[name], category_templates[name] = parsed.categories, parsed.templates
            elif page.namespace != ARTICLE or not title or title in reading.titles:
                continue
            elif redirect:
                reading.redirects[title] = redirect
            elif page.text.strip():
                reading.titles.add(title)
                parsed = wikitext.parse(page.text)
                article = Article(
                    title, parsed.summary, parsed.opening, parsed.links, parsed.categories, parsed.templates
                )
                articles.write(_line(article))
                texts.write(_line((title, parsed.text)))
    hiding = templates.carrying("__hiddencat__", signs.HIDING)
    reading.hidden = {name for name, used in category_templates.items() if hiding.intersection(used)}
    reading.disambiguating = templates.carrying("__disambig__", signs.DISAMBIGUATING)
    return reading


def _line(values: tuple) -> bytes:
    return json.dumps(values, ensure_ascii=False).encode(errors="replace") + b"\n"
