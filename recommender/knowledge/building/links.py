"""The link graph, and the sample of it from which relatedness is estimated."""

from array import array

import numpy as np
from scipy import sparse

from recommender.knowledge.building.anchors import Anchors
from recommender.knowledge.building.catalogue import Catalogue
from recommender.knowledge.building.pulse import Pulse
from recommender.knowledge.building.reading import Reading
from recommender.knowledge.building.triples import Facts
from recommender.knowledge.columns import Referrers, starts_of

SAMPLED_REFERRERS = 256


def read_links(reading: Reading, catalogue: Catalogue, anchors: Anchors, pulse: Pulse) -> sparse.csr_array:
    """Concepts × the concepts that they link to. The links' texts go to `anchors`."""
    sources, targets, numbers = array("i"), array("i"), catalogue.numbers
    for page in pulse.over(reading.articles(), "Counting links", len(reading.titles)):
        if (source := numbers.get(page.title)) is not None:
            links = {(anchor, numbers[title]) for title, anchor in page.links if title in numbers}
            anchors.count(links)
            linked = {target for _, target in links} - {source}
            sources.extend([source] * len(linked))
            targets.extend(linked)
    return _graph(sources, targets, len(catalogue.concepts))


def stated_links(facts: Facts, catalogue: Catalogue, pulse: Pulse) -> sparse.csr_array:
    """The same from the triples, where any relation between two concepts is a link."""
    sources, targets, numbers = array("i"), array("i"), catalogue.numbers
    for title, others in pulse.over(facts.links.items(), "Counting the triples' links"):
        if (source := numbers.get(title)) is not None:
            linked = {numbers[other] for other in others if other in numbers} - {source}
            sources.extend([source] * len(linked))
            targets.extend(linked)
    return _graph(sources, targets, len(catalogue.concepts))


def _graph(sources: array, targets: array, size: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(sources), dtype=bool), (sources, targets)), shape=(size, size))


def referrers_of(links: sparse.csr_array, memberships: sparse.csr_array) -> Referrers:
    referring = sparse.hstack([links.T.tocsr(), memberships.astype(bool)], format="csr")
    size = referring.shape[1]
    referring.indices = (
        np.random.default_rng(0).permutation(size).astype(referring.indices.dtype)[referring.indices]
    )
    referring.has_sorted_indices = False
    referring.sort_indices()
    counts, firsts = np.diff(referring.indptr), referring.indptr[:-1]
    is_kept = np.arange(referring.nnz, dtype=firsts.dtype) - np.repeat(firsts, counts) < SAMPLED_REFERRERS
    coverage, is_sampled = np.ones(len(counts), dtype=np.float32), counts > SAMPLED_REFERRERS
    coverage[is_sampled] = referring.indices[firsts[is_sampled] + SAMPLED_REFERRERS] / size
    starts = starts_of(np.minimum(counts, SAMPLED_REFERRERS))
    return Referrers(starts, referring.indices[is_kept].astype(np.int32), counts.astype(np.int32), coverage)
