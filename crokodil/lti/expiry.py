from datetime import timedelta

from django.utils import timezone

from crokodil.lti.models import RegistrationLink, UsedNonce

_NONCE_LIFE = timedelta(days=1)  # Far longer than the login that a launch needs.


def remove_expired() -> None:
    UsedNonce.objects.filter(used_at__lt=timezone.now() - _NONCE_LIFE).delete()
    RegistrationLink.objects.filter(created_at__lt=timezone.now() - RegistrationLink.LIFE).delete()
