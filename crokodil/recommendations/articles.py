"""Wikipedia articles that rounds have offered. Nobody has posted them, so only their learner sees them."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet

from crokodil.accounts.models import User
from crokodil.library.faces import Face, faces
from crokodil.library.models import Post
from crokodil.recommendations.models import RoundItem


class Article(NamedTuple):
    title: str
    url: str
    summary: str
    is_confidential: bool
    """It was reached from something that the learner keeps to themselves, and could give that away."""


def offered_to(learner: User) -> QuerySet[RoundItem]:
    return RoundItem.objects.filter(round__exploration__learner=learner, article__isnull=False)


def articles_among(learner: User, resources: Collection[int]) -> dict[int, Article]:
    rows = offered_to(learner).filter(resource__id__among=resources).values_list("resource", "article")
    return {pk: Article(*stored) for pk, stored in rows if stored}


def faces_for(viewer: User, resources: Collection[int]) -> dict[int, Face]:
    """As `library.faces`, with the articles. Until one is saved, its post is not stored and has no id."""
    seen = faces(viewer, resources)
    if blank := [pk for pk in resources if pk not in seen or not seen[pk].summary]:
        for pk, (title, url, summary, _) in articles_among(viewer, blank).items():
            face = seen.get(pk) or Face(Post(resource_id=pk, url=url, title=title), "", 0, None)
            seen[pk] = replace(face, summary=summary)
    return seen
