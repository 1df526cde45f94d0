"""A sentence model (Reimers and Gurevych 2019), run through ONNX: texts in, unit vectors out."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from recommender.languages import chinese, german

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""Where in its folder a model is looked for, best first."""
TOKENIZER = "tokenizer.json"

_TOKENS, _CHUNKS = 200, 4
_CHARACTERS = 6 * _TOKENS  # About enough for one chunk.
_ONE_LANGUAGE, _LEAST_WORDS, _BROKEN_UP = 60_000, 12, 0.42
_WORDS_JUDGED = 40
_WORD = re.compile(r"[^\W\d_]+")


class UnusableModelError(Exception):
    """The message is one line for an admin."""


class SentenceModel:
    """A text's vector is the mean over the tokens of up to four chunks, spread evenly from its start.

    Each chunk is run by itself. A quantised model scales a whole batch alike, so that one text would
    change another's vector.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime  # These take 50 MB, which a process without a model is spared.
        from tokenizers import Tokenizer

        weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise UnusableModelError(f"{folder} does not hold a {TOKENIZER} and a model.onnx.")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = {wanted.name for wanted in self._session.get_inputs()}
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_TOKENS)
            self.dimensions = len(self._chunk_sum("A test."))
        except Exception as error:  # Neither library has a base class for its errors.
            cause = " ".join(str(error).split())[:200]
            raise UnusableModelError(f"{folder} is not a sentence model: {cause}") from error
        with weights.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha256((folder / TOKENIZER).read_bytes()))
        self.version = digest.hexdigest()[:16]
        """Vectors may be compared only if this is the same."""

    def can_read(self, text: str) -> bool:
        """A model with a small vocabulary knows one language. It would find all texts in another alike."""
        sample = text[:_CHARACTERS]
        letters = [character for character in sample if character.isalpha()]
        if not letters or self._tokenizer.get_vocab_size() > _ONE_LANGUAGE:
            return bool(letters)
        encoding = self._tokenizer.encode(" ".join(_WORD.findall(sample)), add_special_tokens=False)
        pieces = Counter(encoding.word_ids)
        is_broken_up = len(pieces) >= _LEAST_WORDS and np.mean([n > 1 for n in pieces.values()]) > _BROKEN_UP
        # A Chinese character says as much as several letters, such as those of the address.
        foreign = sum(1 + 2 * bool(chinese.HAN.match(letter)) for letter in letters if not letter.isascii())
        is_latin = sum(map(str.isascii, letters)) > foreign
        return (
            is_latin
            and not is_broken_up
            and not german.is_german(_WORD.findall(sample)[:_WORDS_JUDGED], by=2)
        )

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One row for each text. A blank one gets zeros."""
        vectors = np.zeros((len(texts), self.dimensions), dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for chunk in _spread(text.strip()):
                vector += self._chunk_sum(chunk)
            vector /= np.linalg.norm(vector) or 1
        return vectors

    def _chunk_sum(self, chunk: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(chunk).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return tokens[0].sum(axis=0)


def _spread(text: str) -> list[str]:
    count = min(_CHUNKS, -(-len(text) // _CHARACTERS))
    starts = (number * len(text) // count for number in range(count))
    return [text[start : start + _CHARACTERS] for start in starts]
