"""The steps of a build, in their order."""

import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
from pyoxigraph import Quad

from recommender.knowledge import columns
from recommender.knowledge.building import published, training
from recommender.knowledge.building.anchors import Anchors
from recommender.knowledge.building.catalogue import Catalogue, catalogue_of
from recommender.knowledge.building.dump import Dump, Page, Source, Wiki
from recommender.knowledge.building.files import opened
from recommender.knowledge.building.links import read_links, referrers_of, stated_links
from recommender.knowledge.building.lsa import Descriptions, lsa_vectors
from recommender.knowledge.building.pulse import Cancelled, Pulse
from recommender.knowledge.building.reading import Reading, read_pages
from recommender.knowledge.building.store import StoreWriter, statements
from recommender.knowledge.building.triples import Facts, read_triples
from recommender.knowledge.pack import FORMAT, MANIFEST, STORE, VECTORS, PackError
from recommender.knowledge.phrases import Case, Phrases, encode, key_of

BUILT_IN, TRAINED = VECTOR_METHODS = ("built-in", "wikipedia2vec")
PUBLISHED = "published"


def build_pack(
    folder: Path,
    source: Source,
    *,
    triples: Sequence[Path] = (),
    vectors: str | Path = BUILT_IN,
    progress: Callable[[str], None] = lambda message: None,
) -> None:
    """Build a pack in `folder`, which must be new or empty. It appears whole or not at all.

    `vectors` is "built-in", "wikipedia2vec", or the path of a published Wikipedia2Vec file. `progress` is
    called about once a second; what it raises cancels the build and is raised from here.
    """
    draft = folder.with_name(folder.name + ".part")
    try:
        if folder.exists() and any(folder.iterdir()):
            raise PackError(f"{folder} is not empty.")
        shutil.rmtree(draft, ignore_errors=True)
        (draft / "work").mkdir(parents=True)
        with ExitStack() as stack:
            _Build(draft, stack, Pulse(progress), vectors).run(source, triples)
        shutil.rmtree(draft / "work")
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    except Cancelled as cancelled:
        raise cancelled.cause from None
    except OSError as error:
        raise PackError(f"Cannot write the pack to {folder.parent}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise PackError("There is not enough memory for this dump. Try a smaller one.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


class _Build:
    def __init__(self, folder: Path, stack: ExitStack, pulse: Pulse, vectors: str | Path) -> None:
        self.folder, self.work, self.stack, self.pulse = folder, folder / "work", stack, pulse
        self.method = vectors if isinstance(vectors, str) and vectors in VECTOR_METHODS else PUBLISHED
        self.vector_file = Path(vectors)

    def run(self, source: Source, triples: Sequence[Path]) -> None:
        pulse = self.pulse
        wiki, pages = self._open(source)
        self._check_vectors()
        store = self.stack.enter_context(closing(StoreWriter(self.folder / STORE, pulse)))
        facts = Facts(wiki)
        for path in triples:  # First, so that a wrong file is not found only after the long part.
            store.add_quads(_noted(path, facts), f"Reading {path.name}")
        reading = read_pages(self.work, wiki, pages)
        catalogue = catalogue_of(reading, facts, pulse)
        if not (articles := sum(concept.is_article for concept in catalogue.concepts)):
            raise PackError("The dump holds no articles with text. Use a …-pages-articles.xml.bz2 file.")

        anchors = Anchors(catalogue, wiki)
        links = read_links(reading, catalogue, anchors, pulse)
        all_links = links + stated_links(facts, catalogue, pulse)
        phrases, senses, singulars = anchors.tables(pulse)
        del anchors, facts
        descriptions = self.stack.enter_context(closing(Descriptions(self.work / "terms", catalogue)))
        self._read_texts(reading, catalogue, phrases, descriptions)
        _pool_with_singulars(phrases, singulars)
        self._save(phrases=phrases, senses=senses)

        in_links = np.bincount(all_links.indices, minlength=len(catalogue.concepts)).astype(np.int32)
        self._save(
            referrers=pulse.during(lambda: referrers_of(all_links, catalogue.memberships()), "Sampling links")
        )
        lengths = self._save_vectors(catalogue, descriptions, in_links)
        self._save(**pulse.during(lambda: _tables(catalogue, in_links, lengths), "Listing concepts"))
        store.add(statements(wiki, reading, catalogue, links), "Storing triples")
        store.finish()
        self._save_manifest(wiki, articles, has_triples=bool(triples))

    def _open(self, source: Source) -> tuple[Wiki, Iterable[Page]]:
        if isinstance(source, tuple):
            wiki, pages = source[0], self.pulse.over(source[1], "Reading pages", len(source[1]))
        else:
            file = self.stack.enter_context(opened(source))
            dump = Dump(file)
            wiki, pages = dump.wiki, self.pulse.over(dump.pages(), "Reading pages", done=lambda: file.done)
        if self.method == TRAINED:
            pages = training.copied_for_training(pages, self.work, wiki.language)
        return wiki, pages

    def _check_vectors(self) -> None:
        if self.method == TRAINED:
            published.package()
        elif self.method == PUBLISHED:
            if not self.vector_file.exists():
                raise PackError(
                    f"Vectors are {BUILT_IN}, {TRAINED} or a file, and {self.vector_file} is none."
                )
            published.check_file(self.vector_file)

    def _read_texts(
        self, reading: Reading, catalogue: Catalogue, phrases: Phrases, descriptions: Descriptions
    ) -> None:
        """Count in how many articles each phrase occurs, in any case, and each concept's words."""
        for title, text in self.pulse.over(reading.texts(), "Counting phrases", len(reading.titles)):
            if (number := catalogue.numbers.get(title)) is not None:
                words, cases = encode(text)
                rows, _ = phrases.spot(words, np.full_like(cases, Case.UPPER))
                phrases.using[rows] += 1  # A row that is listed twice gains only 1.
                if self.method == BUILT_IN:
                    descriptions.add(number, words)
        for number, concept in enumerate(self.pulse.over(catalogue.concepts, "Describing concepts")):
            if self.method == BUILT_IN and not concept.is_article:
                descriptions.add(number, np.zeros(0, dtype=np.uint64))

    def _save_vectors(
        self, catalogue: Catalogue, descriptions: Descriptions, in_links: np.ndarray
    ) -> np.ndarray:
        """Returns their lengths."""
        if self.method == BUILT_IN:
            vectors = lsa_vectors(catalogue, descriptions, in_links, self.pulse)
        elif self.method == TRAINED:
            vectors = training.trained_vectors(self.work, catalogue, self.pulse)
        else:
            vectors = published.published_vectors(self.vector_file, catalogue, self.pulse)
        published.fill_from_categories(
            vectors, self.pulse.during(catalogue.memberships, "Listing categories"), self.pulse
        )
        self.pulse.during(lambda: np.save(self.folder / VECTORS, vectors), "Saving vectors")
        return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))

    def _save(self, **tables: object) -> None:
        for name, table in tables.items():
            self.pulse.during(partial(columns.save, self.folder, name, table), "Saving")

    def _save_manifest(self, wiki: Wiki, articles: int, *, has_triples: bool) -> None:
        now, site = datetime.now(UTC), wiki.site or wiki.edition.site
        licence = ", CC BY-SA" if ".wikipedia.org/" in site else ""
        credit = wiki.credit or f"{wiki.name} contributors{licence}"
        manifest = {
            "format": FORMAT,
            "version": f"{now:%Y%m%d%H%M%S}-{secrets.token_hex(4)}",
            "built_at": now.isoformat(),
            "name": wiki.name,
            "language": wiki.language,
            "site": site,
            "credit": credit + ("; DBpedia, CC BY-SA" if has_triples else ""),
            "category_prefix": wiki.category_prefix,
            "vector_method": self.method,
            "articles": articles,
        }
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")
        self.pulse.during(lambda: _flush(self.folder), "Saving")


def _noted(path: Path, facts: Facts) -> Iterator[Quad]:
    for triple in read_triples(path):
        facts.note(triple)
        yield triple


def _pool_with_singulars(phrases: Phrases, singulars: np.ndarray) -> None:
    """A plural that we formed is as common, and as often a link, as its singular."""
    np.maximum(phrases.using, phrases.using[singulars], out=phrases.using)
    np.maximum(phrases.linking, phrases.linking[singulars], out=phrases.linking)


def _tables(catalogue: Catalogue, in_links: np.ndarray, vector_lengths: np.ndarray) -> dict[str, object]:
    concepts = catalogue.concepts
    keys = np.fromiter(map(key_of, catalogue.numbers), dtype=np.uint64)
    order = np.argsort(keys)
    return {
        "titles": columns.Texts.of(concept.title for concept in concepts),
        "summaries": columns.Texts.of(concept.summary for concept in concepts),
        "openings": columns.Texts.of(concept.opening for concept in concepts),
        "names": columns.Names(keys[order], np.fromiter(catalogue.numbers.values(), dtype=np.int32)[order]),
        "concepts": columns.Concepts(
            np.array([each.is_article for each in concepts]), in_links, vector_lengths
        ),
    }


def _flush(folder: Path) -> None:
    """So that a power cut after the switch to this pack does not leave it half written."""
    for path in filter(Path.is_file, folder.iterdir()):
        with path.open("r+b") as file:
            os.fsync(file.fileno())
