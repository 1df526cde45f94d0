"""The accounts of an LMS's people. A name or an e-mail address never leads to an existing account."""

from django.db import IntegrityError, transaction
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from crokodil.accounts.models import User
from crokodil.accounts.people import create_user
from crokodil.core.text import searchable
from crokodil.lti.claims import Person
from crokodil.lti.models import Departure, Identity, Platform, Role


def known(platform: Platform, person: Person) -> Identity | None:
    return (
        Identity.objects.select_related("user").filter(issuer=platform.issuer, subject=person.subject).first()
    )


def admit(platform: Platform, person: Person) -> User:
    """Their account, made if need be. A name that they have chosen here stays."""
    identity = known(platform, person) or _made(platform, person)
    user = identity.user
    if person.name and not user.name:
        user.name = person.name
        user.save(update_fields=["name"])
    if person.role == Role.TEACHER and not user.is_teacher:
        user.is_teacher = identity.made_teacher = True
        user.save(update_fields=["is_teacher"])
        identity.save(update_fields=["made_teacher"])
    return user


def forget(user: User) -> None:
    for issuer, subject in user.lti_identities.values_list("issuer", "subject"):
        Departure.objects.get_or_create(digest=Departure.digest_of(issuer, subject))
    user.lti_identities.all().delete()


def has_left(platform: Platform, person: Person) -> bool:
    return Departure.objects.filter(digest=Departure.digest_of(platform.issuer, person.subject)).exists()


def _made(platform: Platform, person: Person) -> Identity:
    try:
        with transaction.atomic():
            user = create_user(_free_username(person.name), name=person.name)
            return Identity.objects.create(issuer=platform.issuer, subject=person.subject, user=user)
    except IntegrityError:  # Another deployment has just made it.
        return Identity.objects.get(issuer=platform.issuer, subject=person.subject)


def _free_username(name: str) -> str:
    stem = slugify(searchable(name))[:30].strip("-") or "user"
    while User.objects.named(
        username := f"{stem}-{get_random_string(4, 'abcdefghjkmnpqrstuvwxyz23456789')}"
    ).exists():
        pass
    return username
