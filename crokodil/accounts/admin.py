from allauth.account import admin as _allauth_admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.socialaccount import admin as _social_admin  # noqa: F401
from allauth.socialaccount.models import SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as BaseUserAdmin
from django.contrib.auth.models import Group as PermissionGroup
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.memberships import seat_teachers
from crokodil.accounts.models import Block, Friendship, Membership, Notice, Site, User
from crokodil.core.admin import ReadOnlyAdmin

# These are not used, and would confuse.
admin.site.unregister([PermissionGroup, EmailAddress, SocialApp, SocialToken])


@admin.register(User)
class UserAdmin(BaseUserAdmin):
    fieldsets = [
        (None, {"fields": ["username", "password", "name", "email", "is_teacher", "created_for"]}),
        (_("Permissions"), {"fields": ["is_active", "is_staff", "is_superuser"]}),
        (_("Important dates"), {"fields": ["last_login", "date_joined"]}),
    ]
    list_display = ["username", "name", "is_teacher", "is_staff", "is_active"]
    list_filter = ["is_teacher", "is_staff", "is_active"]
    search_fields = ["username", "name"]
    raw_id_fields = ["created_for"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.people().order_by("username")


@admin.register(Friendship)
class FriendshipAdmin(admin.ModelAdmin):
    list_display = ["requester", "addressee", "accepted"]
    autocomplete_fields = ["requester", "addressee"]


admin.site.register([Block, Notice], ReadOnlyAdmin)


@admin.register(Membership)
class MembershipAdmin(admin.ModelAdmin):
    list_display = ["user", "group", "role"]
    autocomplete_fields = ["user", "group"]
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
