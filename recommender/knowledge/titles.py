"""A concept goes by the title of its Wikipedia article, with spaces. Its addresses follow from that."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote, unquote

# What DBpedia percent-encodes, and what no IRI may hold.
_ENCODED = re.compile(
    r'["#%<>?\[\\\]^`{|}\x00-\x20\x7f-\x9f\ud800-\uf8ff\ufdd0-\ufdef\ufff0-\uffff'
    r"\U0001fffe\U0001ffff\U0002fffe\U0002ffff\U0003fffe-\U0010ffff]"
)


def normal_title(title: str) -> str:
    """As MediaWiki stores it: single spaces for underscores, and a capital first."""
    title = " ".join(unicodedata.normalize("NFC", title).replace("_", " ").split())
    first = title[:1].upper()
    return first + title[1:] if len(first) == 1 else title


def plain_name(title: str) -> str:
    """Without what tells it from its namesakes: "Mercury" for "Mercury (planet)"."""
    return re.sub(r" \([^()]*\)$", "", title)


def article_url(site: str, title: str) -> str:
    """`site` is what the addresses of its articles start with."""
    return site + quote(title.replace(" ", "_"), safe="/:(),'!*;@$~")


@dataclass(frozen=True)
class Edition:
    """One language of Wikipedia, and the DBpedia chapter that is made from it."""

    language: str = "en"

    @property
    def site(self) -> str:
        return f"https://{self.language}.wikipedia.org/wiki/"

    @property
    def namespace(self) -> str:
        return f"http://{'' if self.language == 'en' else f'{self.language}.'}dbpedia.org/resource/"

    def iri(self, title: str) -> str:
        """Safe between < and >, whatever the title."""
        name = title.replace(" ", "_")
        return self.namespace + _ENCODED.sub(lambda found: quote(found[0], errors="replace"), name)

    def title(self, iri: str) -> str | None:
        """None for what is not in this chapter."""
        if not iri.startswith(self.namespace):
            return None
        return unquote(iri.removeprefix(self.namespace)).replace("_", " ")
