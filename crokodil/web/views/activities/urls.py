from django.urls import path

from crokodil.web.views.activities import sharing, trees

urlpatterns = [
    path("activities/", trees.index, name="activities"),
    path("activities/new/", trees.new, name="activity_new"),
    path("activities/<int:pk>/", trees.detail, name="activity"),
    path("activities/<int:pk>/edit/", trees.edit, name="activity_edit"),
    path("activities/<int:pk>/move/", trees.move, name="activity_move"),
    path("activities/<int:pk>/done/", trees.done, name="activity_done"),
    path("activities/<int:pk>/file/", trees.filing, name="activity_filing"),
    path("activities/<int:pk>/delete/", trees.delete, name="activity_delete"),
    path("activities/<int:pk>/restore/", trees.restore, name="activity_restore"),
    path("activities/<int:pk>/share/", sharing.share, name="activity_share"),
    path("shares/<int:pk>/end/", sharing.end, name="share_end"),
]
