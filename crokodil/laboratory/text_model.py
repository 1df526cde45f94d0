"""The sentence model for commands that have no database to name one."""

from django.conf import settings
from django.core.exceptions import ValidationError

from crokodil.core.commands import Progress
from recommender.content.sentences import SentenceModel, UnusableModelError
from recommender.sources.models import model_folder
from recommender.sources.service import ServiceError


def text_model(progress: Progress) -> SentenceModel | None:
    """As on the site, everything works without one that cannot be downloaded."""
    if not settings.TEXT_MODEL:
        return None
    try:
        return SentenceModel(model_folder(settings.TEXT_MODEL, offline=settings.OFFLINE))
    except ServiceError as error:
        progress(f"{error} Texts are compared without it.")
        return None
    except UnusableModelError as error:
        raise ValidationError(str(error)) from error
