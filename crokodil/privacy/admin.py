from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from crokodil.accounts.admin import UserAdmin
from crokodil.accounts.models import User
from crokodil.core.admin import UnlistedAdmin
from crokodil.curation import log
from crokodil.curation.models import Deed
from crokodil.library.sharing import shared_posts
from crokodil.privacy import closing, unlocking
from crokodil.privacy.models import Erasure

admin.site.unregister(User)


@admin.register(User)
class ClosingUserAdmin(UserAdmin):
    """An admin deletes an account in the same way as its owner does, and can unlock one."""

    actions = [*UserAdmin.actions, "unlock"]

    @admin.action(
        description=gettext_lazy("Unlock the selected users, who chose their passwords themselves"),
        permissions=["change"],
    )
    @transaction.atomic
    def unlock(self, request: HttpRequest, users: QuerySet[User]) -> None:
        unlocked = 0
        for user in users.select_for_update(no_key=True).exclude(locked_at=None):
            if user.has_own_password:
                unlocking.unlock(user)
                self.log_change(request, user, "Unlocked.")
                unlocked += 1
            else:
                text = _("%s stays locked, because a password that somebody gave them still works.")
                messages.warning(request, text % user.username)
        if unlocked:
            text = ngettext("%d account was unlocked.", "%d accounts were unlocked.", unlocked)
            self.message_user(request, text % unlocked)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        going = [_("%s, with all their posts, uploads and events") % user.username for user in objs]
        obstacles = [obstacle for user in objs for obstacle in closing.obstacles(user, among=list(objs))]
        return going, {User._meta.verbose_name_plural: len(going)}, set(), obstacles

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        self.delete_queryset(request, User.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: Any, queryset: QuerySet[User]) -> None:
        leaving = list(queryset.order_by("is_teacher"))  # Learners first, so that no class is left to them.
        posts = shared_posts().filter(owner__in=leaving).count()
        log.record(request.user, Deed.Action.DELETE_ACCOUNTS, len(leaving), posts=posts)
        for user in leaving:
            closing.close_account(user, among=leaving)


@admin.register(Erasure)
class ErasureAdmin(UnlistedAdmin):
    fields = ["asked_at", "attempts"]
    list_display = ["asked_at", "attempts"]
