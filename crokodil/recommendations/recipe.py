"""Which methods this site blends, and with which weights."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.recommendations.models import Tuning
from recommender import discovery
from recommender.methods import BLENDED, FOR_A_SUBJECT, SHIPPED, USAGE, Recipe, Weights

SWITCHABLE = [*BLENDED, USAGE, discovery.METHOD]


def current_recipe() -> Recipe:
    stored = Tuning.objects.filter(pk=Tuning.ONLY).values_list("learned", "switched_off").first()
    return Recipe(*stored) if stored else SHIPPED


def use_methods(names: Collection[str]) -> None:
    """Switch these on, and the others off."""
    off = [name for name in SWITCHABLE if name not in names]
    if set(off) >= FOR_A_SUBJECT.keys():
        raise ValidationError(
            _("Leave at least one method switched on that works for topics and activities.")
        )
    Tuning.objects.update_or_create(pk=Tuning.ONLY, defaults={"switched_off": off})


def use_weights(learned: Weights | None) -> None:
    """None goes back to the shipped ones."""
    Tuning.objects.update_or_create(pk=Tuning.ONLY, defaults={"learned": learned})
