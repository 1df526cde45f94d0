"""Plain arrays in a file, with the number of their format. Never pickles."""

from tokenize import TokenError
from typing import IO
from zipfile import BadZipFile

import numpy as np

from recommender.sparse import Arrays


class UnreadableModelError(Exception):
    """The file is damaged or in another format."""


def save_arrays(file: IO[bytes], format: int, arrays: Arrays) -> None:
    np.savez(file, allow_pickle=False, format=format, **arrays)


def load_arrays(file: IO[bytes], format: int, *, having: str) -> Arrays:
    """`having` names an array by which this kind of file is told from the others."""
    try:
        arrays = dict(np.load(file, allow_pickle=False))
    except (BadZipFile, EOFError, ValueError, RuntimeError, TokenError) as error:
        raise UnreadableModelError(str(error)) from error
    if arrays.get("format") != format:
        raise UnreadableModelError(f"Format {arrays.get('format')} is not {format}.")
    if having not in arrays:
        raise UnreadableModelError("The file holds another kind of model.")
    return arrays
