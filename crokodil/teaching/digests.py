"""An e-mail to teachers who ask for it, on days with new alerts. It names no learner and no search."""

import logging
from collections import Counter
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import ngettext

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Membership, User
from crokodil.teaching.models import Digest

logger = logging.getLogger(__name__)

PAUSE = timedelta(hours=24)


def subscribe(*, teacher: User, group: Group, address: str, link: str) -> None:
    """An empty address ends the subscription."""
    require_teacher(teacher, group)
    membership = group.memberships.get(user=teacher)
    if address:
        Digest.objects.update_or_create(membership=membership, defaults={"address": address, "link": link})
    else:
        Digest.objects.filter(membership=membership).delete()


def send_due() -> None:
    if not settings.SENDS_EMAIL:
        return
    rested = Q(sent_at=None) | Q(sent_at__lte=timezone.now() - PAUSE)
    teaching = Q(membership__role=Membership.Role.TEACHER, membership__group__deleted_at=None)
    for digest in Digest.objects.filter(rested, teaching, membership__user__is_active=True):
        with translation.override(digest.membership.user.language or settings.LANGUAGE_CODE):
            _send(digest)


def _send(digest: Digest) -> None:
    group, now = digest.membership.group, timezone.now()
    raised = group.alerts.filter(raised_at__gt=digest.sent_at or now - PAUSE, raised_at__lte=now)
    kinds = Counter(str(alert) for alert in raised.order_by("pk") if alert.is_showing)
    row = Digest.objects.filter(pk=digest.pk)
    if not kinds or not row.filter(sent_at=digest.sent_at).update(sent_at=now):  # Another worker was first.
        return
    subject = ngettext("%(class)s: %(count)d new alert", "%(class)s: %(count)d new alerts", kinds.total())
    body = render_to_string("teaching/digest.txt", {"kinds": kinds.items(), "link": digest.link})
    try:
        send_mail(subject % {"class": group, "count": kinds.total()}, body, None, [digest.address])
    except OSError as error:
        logger.warning("A digest was not sent, and will be tried again: %s", type(error).__name__)
        row.update(sent_at=digest.sent_at)
