from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from crokodil.core.admin import ReadOnlyAdmin, UnlistedAdmin
from crokodil.lti import copies, models
from crokodil.lti.addresses import Addresses


class SuperuserAdmin(admin.ModelAdmin):
    """Whoever may write these rows can sign in as other people."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return bool(getattr(request.user, "is_superuser", False))


class DeploymentInline(admin.StackedInline):
    model = models.Deployment
    extra = 1


@admin.register(models.Platform)
class PlatformAdmin(SuperuserAdmin):
    list_display = ["name", "issuer", "client_id", "is_active"]
    inlines = [DeploymentInline]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kw: Any
    ) -> HttpResponse:
        context |= {"ours": Addresses.of(request), "parameters": copies.HISTORY}
        return super().render_change_form(request, context, *args, **kw)


@admin.register(models.RegistrationLink)
class RegistrationLinkAdmin(SuperuserAdmin):
    list_display = ["name", "created_at", "is_used"]

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return self.has_change_permission(request)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kw: Any
    ) -> HttpResponse:
        link = kw.get("obj") and models.RegistrationLink.objects.usable().filter(pk=kw["obj"].pk).first()
        context["url"] = link and Addresses.of(request).site + link.path
        return super().render_change_form(request, context, *args, **kw)

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        return redirect("admin:lti_registrationlink_change", obj.pk)


@admin.register(models.Identity)
class IdentityAdmin(SuperuserAdmin):
    list_display = ["user", "issuer", "subject"]
    search_fields = ["user__name", "user__username", "subject"]
    raw_id_fields = ["user"]


@admin.register(models.ToolKey)
class ToolKeyAdmin(ReadOnlyAdmin):
    list_display = ["kid", "created_at"]
    exclude = ["pem"]


@admin.register(models.Course)
class CourseAdmin(ReadOnlyAdmin):
    list_display = ["title", "deployment", "group"]
    search_fields = ["title"]


@admin.register(models.RosterSync)
class RosterSyncAdmin(ReadOnlyAdmin):
    list_display = ["course", "synced_at", "added", "removed", "error"]


admin.site.register([models.Deployment, models.Departure], ReadOnlyAdmin)
admin.site.register([models.ActivityCopy, models.Enrolment, models.UsedNonce], UnlistedAdmin)
