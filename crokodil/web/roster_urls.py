from django.urls import path

from crokodil.web.views import rosters

urlpatterns = [
    path("classes/<int:pk>/roster/", rosters.overview, name="class_roster"),
    path("classes/<int:pk>/roster/cards/", rosters.renew, name="class_cards"),
    path("classes/<int:pk>/roster/cards/<int:learner>/", rosters.reset, name="class_card"),
    path("classes/<int:pk>/roster/<int:handout>/undo/", rosters.take_back, name="class_roster_undo"),
]
