"""Every address here has a row in tests/web/test_access.py."""

from django.urls import converters, path, re_path, register_converter
from rest_framework.routers import SimpleRouter

from crokodil.api import (
    activities,
    bulk,
    docs,
    errors,
    explorations,
    exports,
    files,
    friends,
    groups,
    imports,
    me,
    people,
    post,
    posts,
    recommendations,
    resources,
    rounds,
    searches,
    sharing,
    tags,
)


# What a database could not even look for matches no address.
class IdConverter(converters.IntConverter):
    regex = "[0-9]{1,18}"


class NameConverter(converters.StringConverter):
    regex = r"[^/\x00]{1,150}"


register_converter(IdConverter, "id")
register_converter(NameConverter, "name")

router = SimpleRouter(use_regex_path=False)
router.register("posts", post.OnePost, "post")
router.register("posts", bulk.ManyPosts, "posts")
router.register("posts", files.Files, "files")
router.register("resources", resources.Resources, "resource")
router.register("tags", tags.Tags, "tag")
router.register("activities", activities.Activities, "activity")
router.register("activities", sharing.Shares, "sharing")
router.register("people", people.People, "person")
router.register("friends", friends.Friends, "friend")
router.register("groups", groups.Groups, "group")
router.register("explorations", explorations.Explorations, "exploration")
router.register("imports", imports.Imports, "import")

app_name = "api"
urlpatterns = [
    path("schema/", docs.Schema.as_view(), name="schema"),
    path("docs/", docs.page, name="docs"),
    path("me/", me.Me.as_view(), name="me"),
    path("me/password/", me.Password.as_view(), name="password"),
    path("me/token/", me.Token.as_view(), name="token"),
    path("posts/", posts.Posts.as_view(), name="posts"),
    path("recommendations/", recommendations.Recommendations.as_view(), name="recommendations"),
    path("rounds/", rounds.Rounds.as_view(), name="rounds"),
    path("rounds/<id:pk>/", rounds.RoundDetail.as_view(), name="round"),
    path("rounds/<id:pk>/items/<id:item>/", rounds.Item.as_view(), name="item"),
    path("rounds/<id:pk>/ratings/", rounds.Ratings.as_view(), name="ratings"),
    path("searches/withdraw/", searches.Withdrawal.as_view(), name="search-withdraw"),
    path("exports/<slug:format>/", exports.Export.as_view(), name="export"),
    *router.urls,
    re_path("", errors.unknown, name="unknown"),
]
