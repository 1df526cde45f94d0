"""Which texts are compared, and which of them must stay in one fold."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from recommender.evaluation.texts.folds import FOLDS
from recommender.knowledge.annotation import Ranks
from recommender.sparse import Ints

Unit = Literal["course", "chapter", "text"]
MOST_TEXTS = 5_000
"""Every pair of texts is compared, in memory."""
_PAPER_SUBJECTS = 3


class UnfitTextsError(Exception):
    """The message is one line."""


@dataclass(frozen=True)
class Sample:
    subject: str
    course: str = ""
    chapter: str = ""
    """Within its course."""
    text: str = ""
    recorded: Ranks | None = None
    """What an annotator found in it, where that is all that we have."""

    def part_of(self, unit: Unit) -> Hashable | None:
        if unit == "chapter" and self.chapter:
            return self.course or self.subject, self.chapter
        return self.course if unit == "course" and self.course else None


@dataclass(frozen=True)
class Study:
    title: str
    samples: Sequence[Sample]
    unit: Unit
    """What is never split between folds."""

    @property
    def subjects(self) -> list[str]:
        return sorted({sample.subject for sample in self.samples})

    @property
    def labels(self) -> Ints:
        return np.searchsorted(self.subjects, [sample.subject for sample in self.samples])

    @property
    def neighbourhood(self) -> Unit | None:
        """The smallest part that two texts share. A text's nearest ones should be from its own."""
        units: tuple[Unit, ...] = ("chapter", "course")
        return next((unit for unit in units if np.bincount(self.groups(unit)).max() > 1), None)

    def groups(self, unit: Unit) -> Ints:
        """A number for each text. One that names no such unit is alone in its group."""
        numbers: dict[Hashable, int] = {}
        parts = (sample.part_of(unit) or at for at, sample in enumerate(self.samples))
        return np.array([numbers.setdefault(part, len(numbers)) for part in parts])


def studies_of(samples: Sequence[Sample]) -> list[Study]:
    """Without the subjects that have too few texts to be in every fold."""
    sizes = Counter(sample.subject for sample in samples)
    kept = _about(samples, {subject for subject, size in sizes.items() if size >= FOLDS})
    if len({sample.subject for sample in kept}) < 2:
        raise UnfitTextsError(f"It takes two subjects with at least {FOLDS} texts each.")
    if len(kept) > MOST_TEXTS:
        raise UnfitTextsError(f"At most {MOST_TEXTS:,} texts can be compared. Draw some with --sample.")
    if kept[0].recorded is None:
        return [Study("All subjects", kept, _strictest_unit(kept))]
    return _lecture_studies(kept)


def _strictest_unit(samples: Sequence[Sample]) -> Unit:
    """With a single course to a subject, folds by course would test subjects that were never trained on."""
    choices: tuple[tuple[Unit, int], ...] = (("course", FOLDS), ("chapter", 2), ("course", 2))
    subjects = {sample.subject for sample in samples}
    return next((unit for unit, least in choices if _having(samples, least, unit) == subjects), "text")


def _lecture_studies(samples: Sequence[Sample]) -> list[Study]:
    """The paper has three subjects of 407, 224 and 203 texts. Those are the sizes of Open Yale's largest."""
    sizes = Counter(sample.subject for sample in samples)
    studies = [Study("All subjects", samples, "text")]
    if len(sizes) > _PAPER_SUBJECTS:
        largest = _about(samples, dict(sizes.most_common(_PAPER_SUBJECTS)))
        studies.insert(0, Study("The three largest subjects, as in the paper", largest, "text"))
    if len(subjects := _having(samples, 2, "course")) > 1:
        several = _about(samples, subjects)
        if len(subjects) < len(sizes):
            studies.append(Study("Subjects with several courses", several, "text"))
        studies.append(Study("Subjects with several courses, tested on unseen courses", several, "course"))
    return studies


def _having(samples: Iterable[Sample], least: int, unit: Unit) -> set[str]:
    """The subjects with that many courses or chapters."""
    parts = defaultdict(set)
    for sample in samples:
        parts[sample.subject].add(sample.part_of(unit))
    return {subject for subject, own in parts.items() if len(own - {None}) >= least}


def _about(samples: Iterable[Sample], subjects: Collection[str]) -> list[Sample]:
    return [sample for sample in samples if sample.subject in subjects]
