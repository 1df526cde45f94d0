from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "CROKODIL"
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

handler500 = "crokodil.web.views.errors.server_error"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/", include("crokodil.api.urls")),
    path("xapi/", include("crokodil.api.xapi")),
    path("classes/<int:pk>/logs/", include("crokodil.web.log_urls")),
    path("lti/", include("crokodil.web.lti_urls")),
    path("", include("crokodil.web.roster_urls")),
    path("", include("crokodil.web.curation_urls")),
    path("", include("crokodil.web.urls")),
]
