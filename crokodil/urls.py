from django.contrib import admin
from django.urls import include, path

from crokodil.web.views.accounts.account import admin_sign_in

admin.site.login = admin_sign_in  # type: ignore[assignment]

handler500 = "crokodil.web.views.errors.server_error"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("crokodil.api.urls")),
    path("xapi/", include("crokodil.api.xapi")),
    path("", include("crokodil.web.urls")),
]
