"""Events are kept for as long as the admin says."""

from datetime import timedelta

from django.utils import timezone

from crokodil.accounts.models import Site
from crokodil.core.turns import in_turns
from crokodil.usage.models import Event

_AT_ONCE = 5000


def remove_expired() -> None:
    """A log of an old course counts from its import, or it would be gone before anybody saw it."""
    cutoff = timezone.now() - timedelta(days=Site.current().event_days)
    expired = Event.objects.filter(imported_at=None, at__lt=cutoff) | Event.objects.filter(
        imported_at__lt=cutoff
    )
    ids = list(expired.values_list("pk", flat=True))
    for some in in_turns(ids, _AT_ONCE):
        Event.objects.filter(id__among=some).delete()
