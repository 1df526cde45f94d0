"""The articles of the small pack that goes with the demo and the starter catalogue."""

from collections.abc import Iterator
from pathlib import Path

from recommender.knowledge.building import Page, Wiki

_ARTICLES = Path(__file__).with_name("starter_articles.txt")
_WIKI = Wiki(
    name="Starter pack",
    language="en",
    site="https://en.wikipedia.org/wiki/",
    credit="Model-written for CROKODIL. The titles are Wikipedia’s, but the texts are not.",
    everyday_words=frozenset(
        """
        array ash atmosphere cookie dominance dominant emperor enlightenment fault function graph
        interpreter inverse list loop magnitude matrix mean outcome program proof republic sample senate
        server sorting string variable web
        """.split()  # noqa: SIM905
    ),
)
# The builder knows a person by a category of births or deaths, and the others by a template.
_TEMPLATES = {"topic": "", "person": "", "place": "{{Coord}}\n", "event": "{{Infobox event}}\n"}


def starter_wiki() -> tuple[Wiki, list[Page]]:
    """As `build_pack` takes them. The file's first lines describe its format."""
    blocks = _ARTICLES.read_text(encoding="utf-8").split("\n\n")
    return _WIKI, [page for block in blocks if not block.startswith("#") for page in _pages(block)]


def _pages(block: str) -> Iterator[Page]:
    """An article and the redirects to it."""
    names, text, filing = block.splitlines()
    title, *redirects = names.split(" | ")
    kind, _, categories = filing.partition(": ")
    links = "".join(f"\n[[Category:{name}]]" for name in categories.split("; "))
    yield Page(title, f"{_TEMPLATES[kind]}{text}\n{links}")
    yield from (Page(name, "", redirect=title) for name in redirects)
