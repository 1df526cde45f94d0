"""Links that were gone when they were fetched."""

from collections.abc import Collection

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.curation import log
from crokodil.curation.models import Deed
from crokodil.enrichment.models import Fetch
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.sharing import shared_posts


def dead_posts() -> PostQuerySet:
    return shared_posts().filter(dead=True)


@transaction.atomic
def check_again(*, actor: User, resources: Collection[int]) -> Deed:
    """Their next try is brought forward. One that finds the page takes the mark away."""
    if settings.OFFLINE:
        raise ValidationError(_("This site is offline, so it cannot check links."))
    posts = dead_posts().filter(resource__id__among=resources)
    Fetch.objects.filter(post__in=posts, due_at=None).update(next_at=timezone.now())
    posts.filter(fetch=None).update(unread=True)
    return log.record(actor, Deed.Action.CHECK, len(resources), posts=posts.count(), resources=resources)
