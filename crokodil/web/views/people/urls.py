from django.urls import path

from crokodil.web.views.people import friends, groups, joining

urlpatterns = [
    path("people/", friends.index, name="people"),
    path("people/<int:pk>/", friends.detail, name="person"),
    path("friends/ask/", friends.ask, name="friend_ask"),
    path("friends/<int:pk>/accept/", friends.accept, name="friend_accept"),
    path("friends/<int:pk>/drop/", friends.drop, name="friend_drop"),
    path("friends/<int:pk>/end/", friends.end, name="friend_end"),
    path("groups/new/", groups.new, name="group_new"),
    path("groups/<int:pk>/", groups.detail, name="group"),
    path("groups/<int:pk>/rename/", groups.rename, name="group_rename"),
    path("groups/<int:pk>/new-link/", groups.new_link, name="group_new_link"),
    path("groups/<int:pk>/delete/", groups.delete, name="group_delete"),
    path("groups/<int:pk>/restore/", groups.restore, name="group_restore"),
    path("groups/<int:pk>/removed/<int:user>/readmit/", groups.readmit, name="group_readmit"),
    path("memberships/<int:pk>/promote/", groups.promote, name="membership_promote"),
    path("memberships/<int:pk>/end/", groups.end_membership, name="membership_end"),
    path("join/<slug:code>/", joining.join, name="join"),
    path("join/", joining.by_code, name="join_code"),
    path("groups/<int:pk>/invitation/", joining.invitation, name="group_invitation"),
]
