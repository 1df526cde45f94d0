from django.urls import path

from crokodil.web.views import reports

urlpatterns = [path("posts/<int:pk>/report/", reports.report, name="post_report")]
