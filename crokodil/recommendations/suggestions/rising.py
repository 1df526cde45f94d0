"""Tags that are suddenly much used in a group's activities."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Case, Count, When
from django.utils import timezone

from crokodil.accounts.models import Group, User
from crokodil.library.filters import narrow
from crokodil.library.models import Activity, Post, Tagging
from crokodil.library.tags import TypedTag
from crokodil.recommendations.suggestions.spellings import spellings
from recommender.suggestions.rising import WEEKS_BEFORE, Use, rising_tags


@dataclass(frozen=True)
class RisingTag:
    id: int
    tag: TypedTag
    people: int
    posts: int
    earlier_posts: int


def rising_in(viewer: User, group: Group, limit: int = 5) -> list[RisingTag]:
    rises = {rise.tag: rise for rise in rising_tags(_uses(viewer, group), limit)}
    return [
        RisingTag(pk, tag, rises[pk].people, rises[pk].posts, rises[pk].earlier_posts)
        for pk, tag in spellings(viewer, rises).items()
    ]


def _uses(viewer: User, group: Group) -> list[Use]:
    now = timezone.now()
    starts = [now - timedelta(weeks=weeks + 1) for weeks in range(WEEKS_BEFORE + 1)]
    posts = narrow(Post.objects.visible_to(viewer), activity=Activity.objects.tops_of(group))
    taggings = Tagging.objects.filter(post__in=posts.filter(saved_at__gt=starts[-1], saved_at__lte=now))
    week = Case(*(When(post__saved_at__gt=start, then=ago) for ago, start in enumerate(starts)))
    rows = taggings.annotate(week=week).values_list("tag", "owner", "week").annotate(posts=Count("pk"))
    return [Use(*row) for row in rows]
