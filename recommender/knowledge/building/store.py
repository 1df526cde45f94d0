"""The pack's triples: the dump in DBpedia's vocabulary, and DBpedia's own files."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from pyoxigraph import Literal, Quad, RdfFormat, Store
from scipy import sparse

from recommender.knowledge.building import triples as terms
from recommender.knowledge.building.catalogue import Catalogue
from recommender.knowledge.building.dump import Wiki
from recommender.knowledge.building.pulse import Pulse
from recommender.knowledge.building.reading import Reading

BATCH = 100_000
"""Triples loaded at once. It bounds the loader's memory."""


class StoreWriter:
    """Close it before the folder is moved or removed."""

    def __init__(self, folder: Path, pulse: Pulse) -> None:
        self._store, self._pulse = Store(folder), pulse
        self._batches = 0

    def add(self, lines: Iterable[str], doing: str) -> None:
        """Lines of N-Triples."""
        lines = self._pulse.over(lines, doing)
        while batch := "".join(islice(lines, BATCH)).encode(errors="replace"):
            self._pulse.during(lambda: self._store.bulk_load(batch, RdfFormat.N_TRIPLES, lenient=True), doing)
            self._batches += 1

    def add_quads(self, quads: Iterable[Quad], doing: str) -> None:
        quads = self._pulse.over(quads, doing)
        while batch := list(islice(quads, BATCH)):
            self._pulse.during(lambda: self._store.bulk_extend(batch), doing)
            self._batches += 1

    def finish(self) -> None:
        """Each batch is a file that every query would have to look into, until they are merged."""
        if self._batches > 1:
            self._pulse.during(lambda: self._store.optimize(), "Indexing triples")

    def close(self) -> None:
        del self._store


def statements(wiki: Wiki, reading: Reading, catalogue: Catalogue, links: sparse.csr_array) -> Iterator[str]:
    edition, concepts = wiki.edition, catalogue.concepts
    iris = [f"<{edition.iri(concept.title)}>" for concept in concepts]
    text = partial(Literal, language=wiki.language)

    def category(name: str) -> str:
        return f"<{edition.iri(wiki.category_prefix + name)}>"

    def says(subject: str, predicate: str, values: Iterable[object]) -> Iterator[str]:
        return (f"{subject} <{predicate}> {value} .\n" for value in values)

    for number, (iri, concept) in enumerate(zip(iris, concepts, strict=True)):
        linked = links.indices[links.indptr[number] : links.indptr[number + 1]].tolist()
        yield from says(iri, terms.LABEL, [text(concept.title)])
        yield from says(iri, terms.COMMENT, [text(concept.summary)] if concept.summary else [])
        yield from says(iri, terms.TYPE, [f"<{terms.DBO}{concept.kind}>"] if concept.kind else [])
        yield from says(iri, terms.SUBJECT, map(category, concept.categories))
        yield from says(iri, terms.LINK, (iris[target] for target in linked))
    for title, number in catalogue.numbers.items():
        if title != concepts[number].title:
            yield from says(f"<{edition.iri(title)}>", terms.REDIRECTS, [iris[number]])
    for title, options in catalogue.options.items():
        yield from says(f"<{edition.iri(title)}>", terms.DISAMBIGUATES, (iris[number] for number in options))
    names = {name for concept in concepts for name in concept.categories}
    for name in filter(reading.is_shown, names.union(reading.parents)):
        parents = filter(reading.is_shown, reading.parents.get(name, ()))
        yield from says(category(name), terms.LABEL, [text(name)])
        yield from says(category(name), terms.BROADER, map(category, parents))
