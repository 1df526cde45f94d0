"""Which class a request happens in. Its parameter `in` names one of that class's activities."""

from django.http import QueryDict

from crokodil.library.classes import classes_learnt_in
from crokodil.library.models import Activity
from crokodil.usage.scopes import Scope
from crokodil.web.http import Request


def activity_in(request: Request, data: QueryDict) -> Activity | None:
    """An old address still opens, without its activity."""
    pk = data.get("in", "")[:18]
    return Activity.objects.visible_to(request.user).filter(pk=pk).first() if pk.isdecimal() else None


def scope_in(request: Request, data: QueryDict) -> Scope | None:
    return Scope.at(request.user, activity_in(request, data))


def remembered_scope(request: Request) -> Scope | None:
    """For the home page's box, which keeps the learner's choice."""
    user, scope = request.user, scope_in(request, request.GET)
    if "in" in request.GET and user.searches_in != (chosen := scope.group.pk if scope else 0):
        user.searches_in = chosen
        user.save(update_fields=["searches_in"])
    return scope


def offered_scopes(request: Request) -> tuple[list[Scope], Scope | None]:
    """One for each of the learner's classes, and the chosen one: at first, that which they joined last."""
    groups = classes_learnt_in(request.user).select_related("root")
    scopes = {group.pk: Scope(group, group.root) for group in groups}
    if (chosen := request.user.searches_in) not in (0, *scopes) and scopes:
        chosen = request.user.memberships.filter(group__in=scopes).latest("pk").group_id
    return list(scopes.values()), scopes.get(chosen or 0)
