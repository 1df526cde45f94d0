"""Concept vectors from a Wikipedia2Vec file (Yamada et al. 2020)."""

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np
from scipy import sparse

from recommender.knowledge.building.catalogue import Catalogue
from recommender.knowledge.building.files import Input, opened
from recommender.knowledge.building.pulse import Pulse
from recommender.knowledge.pack import PackError
from recommender.knowledge.titles import normal_title

_ENTITY = b"ENTITY/"
_MOST_DIMENSIONS = 4096
_BATCH = 5_000


def package() -> ModuleType:
    try:
        import wikipedia2vec
    except ImportError as error:
        raise PackError("These vectors need the wikipedia2vec package: pip install wikipedia2vec") from error
    return wikipedia2vec


def check_file(path: Path) -> None:
    """Fail before the dump is read, where the file's beginning is already wrong."""
    with opened(path) as file:
        if path.suffix == ".pkl":
            package()
        elif ".pkl" in path.suffixes:
            raise PackError(f"Unpack {path.name} first, or use the .txt.bz2 file.")
        else:
            _header(file, file.lines())


def published_vectors(path: Path, catalogue: Catalogue, pulse: Pulse) -> np.ndarray:
    """As they are in the file, and 0 for a concept that it lacks."""
    vectors = (model_vectors if path.suffix == ".pkl" else _text_vectors)(path, catalogue, pulse)
    if not vectors.any():
        raise PackError(
            f"{path.name} has no ENTITY/ vector for any concept here. Is it for another language?"
        )
    return vectors


def model_vectors(path: Path, catalogue: Catalogue, pulse: Pulse) -> np.ndarray:
    """The file is a pickle, and loading it runs code: it must be the operator's own, never an upload."""
    load = package().Wikipedia2Vec.load
    try:
        model = pulse.during(lambda: load(str(path)), "Loading the model")
    except Exception as error:  # Unpickling can raise anything.
        raise PackError(f"{path.name} is not a whole Wikipedia2Vec model: {error!r:.100}") from error
    vectors = np.zeros((len(catalogue.concepts), model.syn0.shape[1]), dtype=np.float32)
    for title, number in pulse.over(catalogue.numbers.items(), "Looking up vectors", len(catalogue.numbers)):
        if not vectors[number].any() and (entity := model.get_entity(title)) is not None:
            vectors[number] = model.syn0[entity.index]
    return vectors


def _header(file: Input, lines: Iterator[bytes]) -> tuple[int, int]:
    match next(lines, b"").removeprefix(b"\xef\xbb\xbf").split():
        case [count, size] if (
            (count + size).isdigit() and len(count + size) < 20 and 0 < int(size) <= _MOST_DIMENSIONS
        ):
            return int(count), int(size)
    raise PackError(
        f"{file.path.name} is not word2vec text in UTF-8: its first line must be 'count dimensions'."
    )


def _text_vectors(path: Path, catalogue: Catalogue, pulse: Pulse) -> np.ndarray:
    """An article that was renamed since the file was made is found by its redirect."""
    with opened(path) as file:
        lines = file.lines()
        missing, dimensions = _header(file, lines)
        vectors = np.zeros((len(catalogue.concepts), dimensions), dtype=np.float32)
        for at, line in enumerate(pulse.over(lines, "Reading vectors", missing), start=2):
            missing -= not line.isspace()
            if not line.startswith(_ENTITY):
                continue
            name, *values = line.split()
            title = normal_title(name.removeprefix(_ENTITY).decode(errors="replace"))
            number = catalogue.numbers.get(title)
            if number is not None and (
                title == catalogue.concepts[number].title or not vectors[number].any()
            ):
                vectors[number] = _vector(values, dimensions, f"Line {at} of {path.name}")
    if missing > 0:
        raise PackError(f"{path.name} is cut off: {missing:,} of its vectors are missing.")
    return vectors


def _vector(values: list[bytes], dimensions: int, place: str) -> np.ndarray:
    try:
        vector = np.array([float(value) for value in values])
    except ValueError:
        vector = np.zeros(0)
    if len(vector) != dimensions or not (np.abs(vector) < 1e15).all():
        raise PackError(f"{place} does not hold {dimensions} numbers. Is the file cut off?")
    return vector


def fill_from_categories(vectors: np.ndarray, memberships: sparse.csr_array, pulse: Pulse) -> None:
    """A concept without a vector gets the mean of its categories, each the mean of its members."""
    has_vector = np.asarray(vectors.any(axis=1))
    known = memberships.multiply(has_vector[:, None]).T.tocsr()
    sizes = known.sum(axis=1)
    [lacking] = (~has_vector & (memberships @ sizes > 0)).nonzero()
    for batch in pulse.over(np.array_split(lacking, len(lacking) // _BATCH + 1), "Filling in vectors"):
        used = np.unique(memberships[batch].indices)
        used = used[sizes[used] > 0]
        means, own = known[used] @ vectors / sizes[used, None], memberships[batch][:, used]
        vectors[batch] = own @ means / own.sum(axis=1)[:, None]
