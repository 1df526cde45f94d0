from django.urls import path

from crokodil.web.views import logs

urlpatterns = [
    path("", logs.overview, name="class_logs"),
    path("key/", logs.key, name="class_key"),
    path("<int:log>/", logs.progress, name="class_log"),
    path("<int:log>/order/", logs.order, name="class_log_order"),
    path("<int:log>/remove/", logs.remove, name="class_log_remove"),
]
