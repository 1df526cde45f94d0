"""Join codes, and who may make an account."""

import re
import time

from allauth.account.adapter import get_adapter
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import join_group
from crokodil.accounts.models import Group, Membership, Site, User
from crokodil.core.guesses import Guesses

_WAITING, _HELD_FOR = "invitation", 1800
_BY_PERSON, _BY_ADDRESS = Guesses("code", allowed=10, seconds=300), Guesses("codes", allowed=150, seconds=300)
"""A whole class mistypes from one address. At that rate, one of a thousand codes is found in 50 years."""


def group_with(request: HttpRequest, typed: str) -> Group | None:
    """Only wrong codes count towards the limits, but past them a right one is refused too."""
    person = request.user.pk or request.session.session_key
    counters = [
        (_BY_ADDRESS, get_adapter().get_client_ip(request)),
        *([(_BY_PERSON, person)] if person else []),
    ]
    if any(guesses.are_used_up(who) for guesses, who in counters):
        raise ValidationError(_("Too many wrong codes were tried. Wait five minutes."), code="throttled")
    code = re.sub(r"[\W_]", "", typed).upper()
    if not (group := Group.objects.joinable().filter(join_code=code).first()):
        for guesses, who in counters:
            guesses.count(who)
    return group


def hold(request: HttpRequest, group: Group) -> None:
    """While a visitor signs up, but not for whoever uses the computer in the next lesson."""
    request.session[_WAITING] = [group.join_code, time.time() + _HELD_FOR]


def held(request: HttpRequest) -> Group | None:
    code, until = request.session.get(_WAITING, ("", 0))
    return Group.objects.joinable().filter(join_code=code).first() if time.time() < until else None


def may_sign_up(request: HttpRequest) -> bool:
    """What is shared with everyone reaches every account, so by default one needs an invitation."""
    group = held(request)
    return makes_accounts(group) if group else Site.current().signup == Site.Signup.OPEN


def makes_accounts(group: Group) -> bool:
    """Any learner can make a group, and so must not be able to bring strangers onto the site with it."""
    signup = Site.current().signup
    vouching = Q(role=Membership.Role.TEACHER) | Q(role=Membership.Role.MANAGER, user__is_staff=True)
    return signup == Site.Signup.OPEN or (
        signup == Site.Signup.INVITED and group.memberships.filter(vouching).exists()
    )


def accept(request: HttpRequest, user: User) -> None:
    """For a new account. If it has a password and joins a class, that class has made it."""
    if group := held(request):
        del request.session[_WAITING]
        join_group(user=user, group=group)
        if user.has_usable_password() and group.is_class():
            user.created_for = group
            user.save(update_fields=["created_for"])
