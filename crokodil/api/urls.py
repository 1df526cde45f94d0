from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from crokodil.api import posts, recommendations, rounds

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("posts/", posts.Posts.as_view(), name="posts"),
    path("recommendations/", recommendations.Recommendations.as_view(), name="recommendations"),
    path("rounds/", rounds.Rounds.as_view(), name="rounds"),
    path("rounds/<int:pk>/", rounds.RoundDetail.as_view(), name="round"),
    path("rounds/<int:pk>/ratings/", rounds.Ratings.as_view(), name="ratings"),
]
