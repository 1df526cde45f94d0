"""Answers many lookups with few queries, and remembers each answer by itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, Protocol

from pyoxigraph import QuerySolutions, Store

from recommender.knowledge.queries import CROWD, MAX_ROWS, Lookup, is_iri, query_for

Row = Mapping[str, str]
"""From a variable's name to an IRI or a literal's text. Unbound variables are absent."""
Select = Callable[[str], Sequence[Row]]
"""Answers a SPARQL SELECT in full, or raises."""
Pairs = list[tuple[str, str]]

_VERSION = 1
"""Part of every cache key. Raise it when a query changes."""


class Cache(Protocol):
    def get_many(self, keys: list[str], /) -> Mapping[str, Any]: ...

    def set_many(self, mapping: dict[str, Any], /) -> object: ...


def embedded(store: Store) -> Select:
    def select(query: str) -> list[Row]:
        solutions = store.query(query)
        if not isinstance(solutions, QuerySolutions):
            raise ValueError("Only SELECT queries have rows.")
        names = [variable.value for variable in solutions.variables]
        return [
            {name: term.value for name, term in zip(names, solution, strict=True) if term is not None}
            for solution in solutions
        ]

    return select


class Lookups:
    def __init__(self, select: Select, language: str, cache: Cache | None) -> None:
        self._select, self._language, self._cache = select, language, cache

    def answer(self, lookups: Iterable[Lookup]) -> dict[Lookup, Pairs]:
        """Sorted pairs for each. None for a crowd, nor for a node that cannot be an IRI."""
        answers: dict[Lookup, Pairs] = {lookup: [] for lookup in lookups}
        missing = [
            lookup
            for lookup in answers
            if is_iri(lookup.node) and (not lookup.predicate or is_iri(lookup.predicate))
        ]
        if self._cache is not None and missing:
            keys = {self._key(lookup): lookup for lookup in missing}
            kept = self._cache.get_many(list(keys))
            answers |= {keys[key]: [(p, o) for p, o in pairs] for key, pairs in kept.items()}
            missing = [lookup for key, lookup in keys.items() if key not in kept]
        for batch in _batches(missing):
            for fetched in self._fetch(batch):
                answers |= fetched
                if self._cache is not None:
                    self._cache.set_many({self._key(lookup): pairs for lookup, pairs in fetched.items()})
        return answers

    def _key(self, lookup: Lookup) -> str:
        digest = sha256(" ".join([self._language, *lookup]).encode()).hexdigest()
        return f"dbpedia-{_VERSION}-{digest[:32]}"

    def _fetch(self, batch: Sequence[Lookup]) -> Iterator[dict[Lookup, Pairs]]:
        """An answer that reaches our own limit may lack rows, so each half is asked for again."""
        rows = self._select(query_for(batch, self._language))
        if len(rows) < MAX_ROWS:
            yield _sorted_out(batch, rows)
        elif len(batch) == 1:
            yield {batch[0]: []}
        else:
            yield from self._fetch(batch[: len(batch) // 2])
            yield from self._fetch(batch[len(batch) // 2 :])


def _batches(lookups: Iterable[Lookup]) -> Iterator[list[Lookup]]:
    batch: list[Lookup] = []
    rows = 0
    for lookup in lookups:
        if rows + lookup.expected_rows > MAX_ROWS:
            yield batch
            batch, rows = [], 0
        batch.append(lookup)
        rows += lookup.expected_rows
    if batch:
        yield batch


def _sorted_out(batch: Sequence[Lookup], rows: Iterable[Row]) -> dict[Lookup, Pairs]:
    marks = {
        lookup: (str(place), "") if lookup.is_capped else (lookup.ask.value, lookup.node)
        for place, lookup in enumerate(batch)
    }
    found: dict[tuple[str, str], set[tuple[str, str]]] = {mark: set() for mark in marks.values()}
    for row in rows:
        if (pairs := found.get((row.get("ask", ""), row.get("s", "")))) is not None:
            pairs.add((row.get("p", ""), row.get("o", "")))
    return {
        lookup: [] if lookup.is_capped and len(found[mark]) > CROWD else sorted(found[mark])
        for lookup, mark in marks.items()
    }
