from django.urls import path

from crokodil.web.views.lti import courses, launches

urlpatterns = [
    path("lti/jwks/", launches.jwks, name="lti_jwks"),
    path("lti/login/", launches.login, name="lti_login"),
    path("lti/launch/", launches.launch, name="lti_launch"),
    path("lti/register/<slug:token>/", launches.register, name="lti_register"),
    path("lti/classes/<int:pk>/choose/<slug:question>/", courses.choose, name="lti_choose"),
    path("lti/classes/<int:pk>/sync/", courses.sync, name="lti_sync"),
    path("lti/classes/<int:pk>/deleted/", courses.deleted, name="lti_deleted"),
]
