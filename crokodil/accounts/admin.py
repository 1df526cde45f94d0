from http import HTTPStatus
from typing import Any

from allauth.account import admin as _allauth_admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.socialaccount import admin as _social_admin  # noqa: F401
from allauth.socialaccount.models import SocialApp, SocialToken
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as BaseUserAdmin
from django.contrib.auth.models import Group as PermissionGroup
from django.contrib.auth.models import Permission
from django.db import transaction
from django.db.models import Q, QuerySet
from django.forms import CheckboxSelectMultiple, ModelForm
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from rest_framework.authtoken import admin as _token_admin  # noqa: F401
from rest_framework.authtoken.models import TokenProxy

from crokodil.accounts import locks, memberships, notices
from crokodil.accounts.admin_forms import AccountForm, MembershipForm, PasswordForm
from crokodil.accounts.credentials import revoke_token
from crokodil.accounts.models import Ban, Block, Browser, Friendship, Membership, Notice, Site, User
from crokodil.core.admin import UnlistedAdmin

# These are not used. A token would open its owner's private posts, so an admin can only revoke it.
admin.site.unregister([PermissionGroup, EmailAddress, SocialApp, SocialToken, TokenProxy])


@admin.register(User)
class UserAdmin(BaseUserAdmin):
    form, change_password_form = AccountForm, PasswordForm
    change_user_password_template = "admin/accounts/password.html"
    fieldsets = [
        (None, {"fields": ["username", "password", "name", "email", "is_teacher", "created_for"]}),
        (_("Permissions"), {"fields": ["is_active", "is_staff", "is_superuser", "user_permissions"]}),
        (_("Important dates"), {"fields": ["last_login", "date_joined", "locked_at"]}),
    ]
    list_display = ["username", "name", "is_teacher", "is_staff", "is_active", "locked_at"]
    list_filter = ["is_teacher", "is_staff", "is_active", ("locked_at", admin.EmptyFieldListFilter)]
    search_fields = ["username", "name"]
    readonly_fields = ["last_login", "date_joined", "locked_at"]
    actions = ["revoke_tokens"]
    raw_id_fields = ["created_for"]
    filter_horizontal = []

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.people().order_by("username")

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Whoever can set a password can open the account, so that is no job to hand over."""
        return request.user.is_active and request.user.is_superuser

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        """Staff are offered the jobs that can be handed over, and not the tables behind them."""
        jobs = Q(content_type__app_label__in=["curation", "feeds", "operations"]) | Q(
            content_type__model="tuning"
        )
        kwargs.update(queryset=Permission.objects.filter(jobs), widget=CheckboxSelectMultiple)
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: ModelForm, change: bool) -> None:
        if not change:
            obj.has_own_password = not obj.has_usable_password()
        super().save_model(request, obj, form, change)
        for group in [] if obj.is_teacher else memberships.stop_teaching(obj):
            if group.is_class():
                text = _("“%(group)s” stays with its other teachers, and %(person)s is a member of it.")
            else:
                text = _(
                    "“%(group)s” has no teacher now, so it is a group that %(person)s manages, without a "
                    "dashboard or a roster. A teacher who joins it can be given the role."
                )
            messages.warning(request, text % {"group": group, "person": obj})

    @admin.action(description=_("Revoke the API tokens of the selected users"), permissions=["change"])
    def revoke_tokens(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            revoke_token(user)
        self.message_user(request, _("Their tokens no longer work."))

    @transaction.atomic
    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if response.status_code == HTTPStatus.FOUND and isinstance(request.user, User):
            owner = User.objects.get(pk=id)
            revoke_token(owner)  # Also if the password was only switched off.
            if owner != request.user and owner.has_usable_password():
                lock = owner.is_learner and "unlock" not in request.POST
                locks.note_reset(User.objects.filter(pk=id), lock=lock)
            notices.send([owner], Notice.Kind.NEW_PASSWORD, actor=request.user)
        return response


@admin.register(Friendship)
class FriendshipAdmin(admin.ModelAdmin):
    list_display = ["requester", "addressee", "accepted"]
    raw_id_fields = ["requester", "addressee"]


admin.site.register([Ban, Block, Browser, Notice], UnlistedAdmin)


@admin.register(Membership)
class MembershipAdmin(admin.ModelAdmin):
    form = MembershipForm
    list_display = ["user", "group", "role"]
    raw_id_fields = ["user", "group"]
    search_fields = ["user__username", "group__name"]

    def save_model(self, request: HttpRequest, obj: Membership, form: ModelForm, change: bool) -> None:
        if whole := obj.group.part_of:
            obj.through = whole.memberships.get_or_create(user=obj.user)[0]
        obj.save()
        obj.user.bans.filter(group=whole or obj.group).delete()
        memberships.seat_teachers(whole or obj.group)

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        memberships.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Membership]) -> None:
        for membership in queryset:
            memberships.remove(membership)


@admin.register(Site)
class SiteAdmin(admin.ModelAdmin):
    list_display = ["__str__", "signup", "event_days", "is_demo"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Site | None = None) -> bool:
        return False
