from django.urls import path

from crokodil.web.views.exploring import concepts, dismissals, explorations, rounds

urlpatterns = [
    path("resources/<int:pk>/dismiss/", dismissals.dismiss, name="dismiss"),
    path("resources/<int:pk>/dismiss/undo/", dismissals.undo, name="dismiss_undo"),
    path("concepts/remove/", concepts.remove, name="concept_remove"),
    path("concepts/restore/", concepts.restore, name="concept_restore"),
    path("concept/<path:title>", concepts.detail, name="concept"),
    path("activities/<int:pk>/topics/", concepts.topics, name="activity_topics"),
    path("explore/", explorations.index, name="explore"),
    path("explore/begin/", explorations.begin, name="explore_begin"),
    path("explore/not-interested/", dismissals.index, name="dismissed"),
    path("explore/<int:pk>/", explorations.detail, name="exploration"),
    path("explore/<int:pk>/ask/", explorations.ask, name="exploration_ask"),
    path("rounds/<int:pk>/", rounds.detail, name="round"),
    path("rounds/<int:pk>/rate/", rounds.rate, name="round_rate"),
    path("rounds/<int:pk>/finish/", rounds.finish, name="round_finish"),
]
