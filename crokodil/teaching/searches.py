"""Searching, in a class or outside one: what is found, and when that becomes an event."""

from dataclasses import replace

from django.db import transaction

from crokodil.accounts.models import User
from crokodil.library import writer
from crokodil.library.models import Activity, Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.posts import Saved
from crokodil.library.search.results import Results, search
from crokodil.recommendations.meanings import by_meaning
from crokodil.teaching.alerts.answers import answers_to
from crokodil.teaching.withdrawals import take_back
from crokodil.usage import actions
from crokodil.usage.scopes import Scope
from crokodil.usage.searches import is_withdrawn, last_search, record_search, was_just_in_class


def find(
    user: User,
    posts: PostQuerySet,
    words: str,
    *,
    scope: Scope | None,
    own: bool = False,
    typing: bool = False,
) -> Results:
    """Search these posts, and record nothing. In a class, what a teacher added for the words comes first."""
    results = search(user, posts, words, own=own, typing=typing)
    if not scope or own or not (answers := answers_to(user, scope.group, words)):
        return results
    first = list(
        posts.visible_to(user).filter(id__among=answers).order_by("-pk").values_list("pk", flat=True)
    )
    listing = results.listing
    rest = None if listing.rest is None else listing.rest.exclude(id__among=first)
    return results._replace(
        listing=replace(listing, first=[*dict.fromkeys(first + listing.first)], rest=rest)
    )


def send_search(
    *, user: User, words: str, scope: Scope | None, activity: Activity | None = None, found: int | None = None
) -> None:
    """Record a search that the learner sent. Sending it again outside the class takes it back.

    `found` saves counting the results, except in a class, whose number must not depend on filters.
    """
    if not words.strip():
        return
    if not scope and was_just_in_class(user, words):
        take_back(user=user, wordings=[words])
        return
    found = _count(user, words, scope) if scope or found is None else found
    record_search(user=user, words=words, found=found, activity=activity, scope=scope)


def open_result(*, user: User, resource: int, activity: Activity | None, words: str = "") -> None:
    """Record that a link was opened, and the search that found it, which may only have been typed."""
    found = _count(user, words, Scope.at(user, activity))
    with transaction.atomic():
        query = _record_search_behind(user, words, activity, found)
        is_private = bool(words) and not query
        actions.record_open(
            user=user, resource=resource, activity=None if is_private else activity, query=query
        )


def save_result(*, user: User, post: Post, activity: Activity | None, words: str = "") -> Saved:
    """Save a link, and record the search that found it, which may only have been typed."""
    found = _count(user, words, Scope.at(user, activity))
    with transaction.atomic():
        query = _record_search_behind(user, words, activity, found)
        return actions.save_found(owner=user, found=post, activity=activity, query=query)


def search_that_found(user: User, resource: int) -> tuple[Activity | None, str]:
    """Return the activity and the words of a search just sent to a class, if this is one of its results."""
    last = last_search(user)
    if last and last.group_id and (scope := Scope.at(user, last.activity)):
        results = find(user, scope.posts, last.text, scope=scope, typing=True)
        found = results.listing.first + by_meaning(user, scope.posts, results).first
        if Post.objects.filter(id__among=found, resource=resource).exists():
            return scope.activity, last.text
    return None, ""


def _record_search_behind(user: User, words: str, activity: Activity | None, found: int | None) -> str:
    """Return the words, unless they were taken back: an old tab or the back button must not undo that."""
    if not words:
        return ""
    writer.lock(user)
    if is_withdrawn(user, words):
        return ""
    record_search(user=user, words=words, found=found, scope=Scope.at(user, activity), once=True)
    return words


def _count(user: User, words: str, scope: Scope | None) -> int | None:
    """Count the links that the words find. A class's teachers are told it, so there meaning counts too."""
    if not words:
        return None
    posts = scope.posts if scope else Post.objects.all()
    results = find(user, posts, words, scope=scope, typing=True).one_per_resource(user)
    if scope and not results.listing.first:
        return len(by_meaning(user, posts, results).first)
    return len(results.listing.first)
