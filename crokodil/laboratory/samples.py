"""A catalogue file as texts with subjects, or as the concepts that an annotator once found in such texts."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError

from crokodil.core.text import one_line
from crokodil.laboratory.catalogues import Text, read_catalogue
from recommender.evaluation.texts.studies import Sample
from recommender.knowledge.annotation import Ranks
from recommender.knowledge.titles import normal_title

_OPEN_YALE = "OYC"


def catalogue_at(path: Path) -> Path | None:
    """The file itself, or the catalogue in a folder that has no tables. None for a folder of tables."""
    if not path.is_dir():
        return path if path.exists() or ".jsonl" in path.suffixes else None
    files = sorted([*path.glob("*.jsonl"), *path.glob("*.jsonl.gz")])
    if not files or any(path.glob("*.csv*")):
        return None
    if len(files) > 1:
        raise ValidationError(f"{path} has several catalogue files. Name one, such as {files[0]}.")
    return files[0]


def read_samples(path: Path) -> tuple[list[Sample], list[str]]:
    """With notes on what was read. A file with `concepts` and without any `text` is a recording."""
    texts, notes = read_catalogue(path), []
    is_recording = not any(text.text for text in texts) and any(text.record.get("concepts") for text in texts)
    if is_recording:
        notes.append("The file has recorded concepts and no texts, so only the rows on concepts apply.")
        if yale := [text for text in texts if text.record.get("corpus") == _OPEN_YALE]:
            notes.append(
                f"Of its {len(texts):,} entries, these are the {len(yale):,} from Open Yale Courses."
            )
            texts = yale
    samples = [_sample(path, text, is_recording=is_recording) for text in texts]
    if not any(sample.subject for sample in samples):
        raise ValidationError(f"No entry of {path.name} has a “subject”, which is what classifiers learn.")
    return samples, notes


def _sample(path: Path, text: Text, *, is_recording: bool) -> Sample:
    try:
        subject, course, chapter = (
            one_line(text.record.text(key)) for key in ("subject", "course", "chapter")
        )
        recorded = _ranks(text.record.items("concepts")) if is_recording else None
    except ValidationError as error:
        raise ValidationError(f"{path.name}, “{text.id}”: {' '.join(error.messages)}") from None
    return Sample(subject, course, chapter, f"{text.title}\n{text.text}", recorded)


def _ranks(pairs: list[Any]) -> Ranks:
    """A concept that is listed twice gets the sum."""
    ranks = defaultdict[str, float](float)
    for pair in pairs:
        match pair:
            case [str(title), int() | float() as rank] if 0 <= rank <= 1:
                ranks[normal_title(title)] += rank
            case _:
                raise ValidationError("“concepts” must be pairs of a title and a PageRank from 0 to 1.")
    return dict(ranks)
