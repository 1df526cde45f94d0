"""The one-time link with which whoever started a site becomes its first admin."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from crokodil.accounts.models import Site, User, new_secret
from crokodil.accounts.people import create_user
from crokodil.exchange.starter import add_starter_catalogue
from crokodil.knowledge.building import install_starter_pack


def issue_setup_token() -> str:
    """Replace any earlier token. It is empty if the site needs none."""
    site = Site.current()
    site.setup_token = "" if site.is_demo or _has_admin() else new_secret()
    site.save(update_fields=["setup_token"])
    return site.setup_token


def is_setup_token(token: str) -> bool:
    return bool(token) and constant_time_compare(token, Site.current().setup_token) and not _has_admin()


@transaction.atomic
def set_up(*, token: str, username: str, name: str, password: str, signup: str, starter: bool) -> User:
    if not Site.objects.filter(setup_token=token).update(setup_token="", signup=signup):
        raise PermissionDenied(_("This set-up link has been used."))
    admin = create_user(username, password=password, name=name, teacher=True, admin=True)
    if starter:
        add_starter_catalogue()
        install_starter_pack()
    return admin


def _has_admin() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()
