"""Wikipedia articles that rounds have offered. Nobody has posted them, so only their learner sees them."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet

from crokodil.accounts.models import User
from crokodil.knowledge.tools import Tools
from crokodil.library.faces import Face, faces
from crokodil.library.identities import hashed_id
from crokodil.library.links import match_key
from crokodil.library.models import Post
from crokodil.library.rulings import blocked_among
from crokodil.recommendations.models import RoundItem
from recommender.knowledge.titles import article_url


class Article(NamedTuple):
    title: str
    url: str
    summary: str
    is_confidential: bool
    """It was reached from something that the learner keeps to themselves, and could give that away."""


def ids_of(tools: Tools, title: str) -> set[int]:
    """The resources that the article is at its addresses, whether or not anybody has saved it."""
    return {hashed_id(0, (match_key(url),)) for url in urls_of(tools, title)}


def blocked_titles(tools: Tools, titles: Collection[str]) -> set[str]:
    """Find those of these articles that an admin has blocked, under either of their addresses."""
    by_url = {url: title for title in titles for url in urls_of(tools, title)}
    return {by_url[url] for url in blocked_among(by_url)}


def urls_of(tools: Tools, title: str) -> set[str]:
    """Give the article's address in the pack's Wikipedia, and in the main one of its language."""
    return {tools.url_of(title), article_url(tools.edition.site, title)}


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
