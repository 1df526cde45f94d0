from django.contrib import admin
from django.http import HttpRequest


class ReadOnlyAdmin(admin.ModelAdmin):
    """For rows that the site writes itself. They can be inspected and deleted."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


class PartAdmin(ReadOnlyAdmin):
    """For rows from which others are derived. They go only with what they belong to."""

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return not is_own_page(self, request) and super().has_delete_permission(request)


class UnlistedAdmin(PartAdmin):
    """For the site's own bookkeeping, which would only lengthen the admin site's index."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False


def is_own_page(model_admin: admin.ModelAdmin, request: HttpRequest) -> bool:
    """Django also asks for the permission to delete a row when what it belongs to is deleted."""
    page = request.resolver_match.url_name if request.resolver_match else ""
    return str(page).startswith(f"{model_admin.opts.app_label}_{model_admin.opts.model_name}_")
