from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

handler500 = "crokodil.web.views.errors.server_error"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("crokodil.api.urls")),
    path("xapi/", include("crokodil.api.xapi")),
    path("", include("crokodil.web.urls")),
]
