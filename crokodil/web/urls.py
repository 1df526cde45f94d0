"""Every address has a row in tests/web/test_access.py."""

from django.urls import include, path

from crokodil.web.views import home, searches

urlpatterns = [
    path("", home.home, name="home"),
    path("go/", home.go, name="go"),
    path("go/preview/", home.preview, name="go_preview"),
    path("search/", searches.send, name="search"),
    path("search/withdraw/", searches.withdraw, name="search_withdraw"),
    path("search/open/<int:pk>/", searches.follow, name="search_follow"),
    path("", include("crokodil.web.views.accounts.urls")),
    path("", include("crokodil.web.views.library.urls")),
    path("", include("crokodil.web.views.activities.urls")),
    path("", include("crokodil.web.views.people.urls")),
    path("", include("crokodil.web.views.teaching.urls")),
    path("", include("crokodil.web.views.lti.urls")),
    path("", include("crokodil.web.views.exploring.urls")),
]
