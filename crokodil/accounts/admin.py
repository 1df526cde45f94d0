from http import HTTPStatus
from typing import Any

from allauth.account import admin as _allauth_admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.socialaccount import admin as _social_admin  # noqa: F401
from allauth.socialaccount.models import SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as BaseUserAdmin
from django.contrib.auth.models import Group as PermissionGroup
from django.contrib.auth.models import Permission
from django.db.models import Q, QuerySet
from django.forms import CheckboxSelectMultiple, ModelForm
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from rest_framework.authtoken import admin as _token_admin  # noqa: F401
from rest_framework.authtoken.models import TokenProxy

from crokodil.accounts import notices
from crokodil.accounts.credentials import revoke_token
from crokodil.accounts.memberships import seat_teachers
from crokodil.accounts.models import Block, Friendship, Membership, Notice, Site, User
from crokodil.core.admin import UnlistedAdmin

# These are not used. A token would open its owner's private posts, so an admin can only revoke it.
admin.site.unregister([PermissionGroup, EmailAddress, SocialApp, SocialToken, TokenProxy])


@admin.register(User)
class UserAdmin(BaseUserAdmin):
    fieldsets = [
        (None, {"fields": ["username", "password", "name", "email", "is_teacher", "created_for"]}),
        (_("Permissions"), {"fields": ["is_active", "is_staff", "is_superuser", "user_permissions"]}),
        (_("Important dates"), {"fields": ["last_login", "date_joined"]}),
    ]
    list_display = ["username", "name", "is_teacher", "is_staff", "is_active"]
    list_filter = ["is_teacher", "is_staff", "is_active"]
    search_fields = ["username", "name"]
    readonly_fields = ["last_login", "date_joined"]
    actions = ["revoke_tokens"]
    raw_id_fields = ["created_for"]
    filter_horizontal = []

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.people().order_by("username")

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """Staff are offered the jobs that can be handed over, and not the tables behind them."""
        jobs = Q(content_type__app_label__in=["curation", "feeds", "operations"]) | Q(
            content_type__model="tuning"
        )
        kwargs.update(queryset=Permission.objects.filter(jobs), widget=CheckboxSelectMultiple)
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    @admin.action(description=_("Revoke the API tokens of the selected users"), permissions=["change"])
    def revoke_tokens(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            revoke_token(user)
        self.message_user(request, _("Their tokens no longer work."))

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if response.status_code == HTTPStatus.FOUND and isinstance(request.user, User):
            notices.send(User.objects.filter(pk=id), Notice.Kind.NEW_PASSWORD, actor=request.user)
        return response


@admin.register(Friendship)
class FriendshipAdmin(admin.ModelAdmin):
    list_display = ["requester", "addressee", "accepted"]
    raw_id_fields = ["requester", "addressee"]


admin.site.register([Block, Notice], UnlistedAdmin)


@admin.register(Membership)
class MembershipAdmin(admin.ModelAdmin):
    list_display = ["user", "group", "role"]
    raw_id_fields = ["user", "group"]
    search_fields = ["user__username", "group__name"]

    def save_model(self, request: HttpRequest, obj: Membership, form: ModelForm, change: bool) -> None:
        if whole := obj.group.part_of:
            obj.through = whole.memberships.get_or_create(user=obj.user)[0]
        obj.save()
        seat_teachers(whole or obj.group)


@admin.register(Site)
class SiteAdmin(admin.ModelAdmin):
    list_display = ["__str__", "signup", "event_days", "is_demo"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Site | None = None) -> bool:
        return False
