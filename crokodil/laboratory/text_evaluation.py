"""`evaluate` on a catalogue file: what it reads and checks before the long work."""

from pathlib import Path
from random import Random
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError

from crokodil.core.commands import Progress
from crokodil.laboratory.packs import chosen_pack
from crokodil.laboratory.samples import read_samples
from crokodil.laboratory.text_model import text_model
from recommender.content.sentences import SentenceModel
from recommender.evaluation.texts.folds import FOLDS
from recommender.evaluation.texts.representations import Representer
from recommender.evaluation.texts.studies import Study, UnfitTextsError, studies_of
from recommender.knowledge.pack import Pack, PackError


class Plan(NamedTuple):
    studies: list[Study]
    representer: Representer
    notes: list[str]
    """What is used, what is skipped, and how to get it."""


def plan(path: Path, pack_path: Path | None, sample: int, seed: int, progress: Progress) -> Plan:
    """A `sample` of 0 takes all the texts."""
    samples, notes = read_samples(path)
    if 0 < sample < len(samples):
        notes.append(f"{sample:,} of {len(samples):,} texts were drawn at random.")
        samples = [samples[at] for at in sorted(Random(seed).sample(range(len(samples)), sample))]
    try:
        studies, pack = studies_of([one for one in samples if one.subject]), chosen_pack(pack_path)
    except (UnfitTextsError, PackError) as error:
        raise ValidationError(str(error)) from error
    if left_out := len(samples) - max(len(study.samples) for study in studies):
        notes.append(f"Texts left out, for having no subject or one with fewer than {FOLDS}: {left_out:,}.")
    model, is_recording = text_model(progress), samples[0].recorded is not None
    notes += [_pack_note(pack, is_recording=is_recording), _model_note(model), f"Seed {seed}."]
    return Plan(studies, Representer(pack, model, progress), notes)


def _pack_note(pack: Pack | None, *, is_recording: bool) -> str:
    if pack:
        return (
            f"The pack is “{pack.name}”, with {len(pack):,} concepts and {pack.vector_method} vectors "
            f"of {pack.dimensions} dimensions."
        )
    rows = "the rows with a pack’s vectors" if is_recording else "the rows on concepts"
    return f"Skipped {rows}: there is no knowledge pack. Run `crokodil build_knowledge`, or give --pack."


def _model_note(model: SentenceModel | None) -> str:
    if model:
        return f"The sentence model is {Path(settings.TEXT_MODEL).name}."
    remedy = (
        "it has not been downloaded. Run this once with a connection and without CROKODIL_OFFLINE, "
        "or set CROKODIL_TEXT_MODEL to a model’s folder."
        if settings.TEXT_MODEL
        else "CROKODIL_TEXT_MODEL is none. Unset it to use the default model."
    )
    return f"Skipped the rows with the sentence model: {remedy}"
