"""A knowledge pack: what one Wikipedia dump says about its concepts. See docs/pack.md."""

import json
import threading
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from recommender.knowledge import columns
from recommender.knowledge.phrases import Phrases, key_of, position
from recommender.knowledge.titles import Edition, article_url, normal_title

if TYPE_CHECKING:
    from pyoxigraph import Store

FORMAT = 1
MANIFEST = "pack.json"
STORE = "store"
VECTORS = "vectors.npy"
_SAMPLED, _NEAR_QUANTILE, _NEAR_LIMITS = 500, 0.93, (0.05, 0.4)


class PackError(Exception):
    """A pack cannot be built or read. The message is one line that names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split()))


class Pack:
    """Immutable and safe to share between threads. Methods that take a title also take a redirect to it.

    The tables, in which a concept is a number, are for the annotator and the search index.
    """

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self.version: str = manifest["version"]
        self.edition = Edition(manifest["language"])
        self.name: str = manifest["name"]
        self.site: str = manifest["site"]
        self.credit: str = manifest["credit"]
        self.category_prefix: str = manifest["category_prefix"]
        self.built_at = datetime.fromisoformat(manifest["built_at"])
        self.vector_method: str = manifest["vector_method"]
        self.articles: int = manifest["articles"]
        self.titles = columns.load(folder, "titles", columns.Texts)
        self.phrases = columns.load(folder, "phrases", Phrases)
        self.phrase_senses = columns.load(folder, "senses", columns.Senses)
        self.referrers = columns.load(folder, "referrers", columns.Referrers)
        self._names = columns.load(folder, "names", columns.Names)
        self.concepts = columns.load(folder, "concepts", columns.Concepts)
        self._summaries = columns.load(folder, "summaries", columns.Texts)
        has_openings = (folder / "openings.utf8.npy").exists()  # Format 1 does not require them.
        self._openings = columns.load(folder, "openings", columns.Texts) if has_openings else self._summaries
        self.vectors = columns.mapped(folder / VECTORS)
        self._store: Store | None = None
        self._opening = threading.Lock()

    @classmethod
    def open(cls, folder: Path) -> "Pack":
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] != FORMAT:
                raise PackError(
                    f"The knowledge pack in {folder} has format {manifest['format']}, "
                    f"and this version reads format {FORMAT}. Build it again."
                )
            return cls(folder, manifest)
        except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
            raise PackError(f"The knowledge pack in {folder} is missing or damaged: {error}") from error

    def __len__(self) -> int:
        return len(self.concepts.is_article)

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def store(self) -> "Store":
        from pyoxigraph import Store

        with self._opening:
            if self._store is None:
                try:
                    self._store = Store.read_only(str(self.folder / STORE))
                except (OSError, RuntimeError) as error:
                    raise PackError(f"The triples in {self.folder} cannot be read: {error}") from error
            return self._store

    def resolve(self, title: str) -> str | None:
        """The concept's own title. None for an unknown title or a disambiguation page."""
        concept = self.number(title)
        return None if concept is None else self.titles[concept]

    def senses(self, phrase: str) -> list[str]:
        """What a typed phrase can mean, in any letter case, commonest first."""
        found, senses = [], self.phrase_senses
        if (row := self.phrases.row(phrase)) is not None:
            found = senses.concepts[senses.starts[row] : senses.starts[row + 1]].tolist()
        if (named := self.number(phrase)) is not None:
            found.append(named)
        return [self.titles[concept] for concept in dict.fromkeys(found)]

    def summary(self, title: str) -> str:
        concept = self.number(title)
        return "" if concept is None else self._summaries[concept]

    def is_article(self, title: str) -> bool:
        """Whether the dump had a page for it."""
        concept = self.number(title)
        return concept is not None and bool(self.concepts.is_article[concept])

    def url(self, title: str) -> str:
        site = self.site if self.is_article(title) else self.edition.site
        return article_url(site, self.resolve(title) or title)

    def in_links(self, title: str) -> int:
        """How many other concepts link to it."""
        concept = self.number(title)
        return 0 if concept is None else int(self.concepts.in_links[concept])

    def vector(self, title: str) -> np.ndarray | None:
        """Read-only."""
        concept = self.number(title)
        if concept is None or not self.concepts.vector_lengths[concept]:
            return None
        return self.vectors[concept]

    def nearest(self, vector: np.ndarray, count: int) -> list[tuple[str, float]]:
        """The concepts with the highest cosine, best first."""
        lengths, length = self.concepts.vector_lengths, float(np.linalg.norm(vector))
        [known] = lengths.nonzero()
        count = min(count, len(known))
        if count <= 0 or not length > 0:
            return []
        cosines = (self.vectors @ np.asarray(vector / length, dtype=np.float32))[known] / lengths[known]
        best = np.sort(np.argpartition(-cosines, count - 1)[:count])
        best = best[np.argsort(-cosines[best], kind="stable")]
        return [(self.titles[known[at]], min(float(cosines[at]), 1.0)) for at in best]

    def near_cosine(self, vector: np.ndarray) -> float:
        """Give the cosine from which a concept counts as near this vector: few of a sample come as close.

        No constant would do, since unrelated concepts are far more alike in some packs than in others.
        """
        cosines = np.sort(self._sample @ vector) / (np.linalg.norm(vector) or 1)
        return float(
            np.clip(cosines[int(_NEAR_QUANTILE * len(cosines))] if len(cosines) else 0, *_NEAR_LIMITS)
        )

    @cached_property
    def _sample(self) -> np.ndarray:
        [known] = self.concepts.vector_lengths.nonzero()
        return self.units(known[:: len(known) // _SAMPLED + 1])

    def units(self, concepts: np.ndarray) -> np.ndarray:
        """Give the unit vectors of the concepts with these numbers, and zeros for those that have none."""
        return self.vectors[concepts] / np.maximum(self.concepts.vector_lengths[concepts, None], 1e-9)

    def article(self, concept: int) -> tuple[str, str]:
        """Give the title of the concept with this number, and its first few sentences or else its summary."""
        return self.titles[concept], self._openings[concept] or self._summaries[concept]

    def opening(self, title: str) -> str:
        concept = self.number(title)
        return "" if concept is None else self.article(concept)[1]

    def number(self, title: str) -> int | None:
        """Find a concept's row in the tables."""
        at = position(self._names.keys, key_of(normal_title(title)))
        return None if at is None else int(self._names.concepts[at])
