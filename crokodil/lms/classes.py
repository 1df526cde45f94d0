"""The class that a log, statements or a roster go into."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import teaches
from crokodil.accounts.models import Group, User
from crokodil.core.text import one_line
from crokodil.library.groups import create_group


@transaction.atomic
def class_named(name: str, teacher: User) -> Group:
    """The teacher's class of that name, made if need be."""
    if not teacher.is_teacher:
        raise ValidationError(_("“%s” is not a teacher. An admin can make them one.") % teacher.username)
    if not one_line(name):
        raise ValidationError(_("The class needs a name."))
    group = create_group(user=teacher, name=name)
    if not teaches(teacher, group):
        raise ValidationError(_("“%s” is a group, not a class. Choose another name.") % group)
    return group


def lock(group: Group) -> None:
    """Make those who add or remove a class's guests, material or cards take turns."""
    Group.objects.select_for_update(no_key=True).get(pk=group.pk)
