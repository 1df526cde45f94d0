"""Which language a text is in."""

import threading
from functools import cache
from typing import Any

_SAMPLE = 1000
_MIN_BYTES = 30
_MIN_CONFIDENCE = 0.7
_NO_LANGUAGE = "zxx"

_lock = threading.Lock()


def language_of(text: str) -> str:
    # The start alone may be an abstract or a notice in another language.
    step = max(_SAMPLE, len(text) // 3 + 1)
    sample = " ".join(text[start : start + _SAMPLE] for start in range(0, len(text), step))
    if len(sample.encode()) < _MIN_BYTES:
        return ""
    with _lock:
        language, confidence = _identifier().classify(sample)
    return language if confidence >= _MIN_CONFIDENCE and language != _NO_LANGUAGE else ""


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
