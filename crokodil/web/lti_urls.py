from django.urls import path

from crokodil.web.views import lti, lti_classes

urlpatterns = [
    path("jwks/", lti.jwks, name="lti_jwks"),
    path("login/", lti.login, name="lti_login"),
    path("launch/", lti.launch, name="lti_launch"),
    path("register/<slug:token>/", lti.register, name="lti_register"),
    path("classes/<int:pk>/choose/<slug:question>/", lti_classes.choose, name="lti_choose"),
    path("classes/<int:pk>/sync/", lti_classes.sync, name="lti_sync"),
    path("classes/<int:pk>/deleted/", lti_classes.deleted, name="lti_deleted"),
]
