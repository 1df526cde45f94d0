"""Searching, in a class or outside one: what is found, and when that becomes an event."""

from django.db import transaction

from crokodil.accounts.models import User
from crokodil.library import writer
from crokodil.library.models import Activity, Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.posts import Saved
from crokodil.library.search.results import Results, search
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.meanings import with_answers
from crokodil.recommendations.spelling import correct_spelling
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
    """Look words up in these posts, which is quick. In a class, what a teacher added for them comes first."""
    results = search(user, posts, words, own=own, typing=typing)
    if not scope or own or not (answers := answers_to(user, scope.group, words)):
        return results
    added = posts.visible_to(user).filter(id__among=answers).order_by("-pk")
    return results.led_by(list(added.values_list("pk", flat=True)))


def understand(
    user: User,
    posts: PostQuerySet,
    words: str,
    found: Results,
    *,
    scope: Scope | None,
    own: bool = False,
    exact: bool = False,
) -> Results:
    """Improve on what `find` found, which may need the recommender. Neither records anything.

    Words that found nothing are corrected, unless they are `exact` or the correction finds nothing either.
    """
    learner, among = Learner(user), posts.filter(owner=user) if own else posts
    if not (found.listing.first or exact) and (corrected := correct_spelling(learner, words)):
        results = with_answers(learner, among, find(user, posts, corrected, scope=scope, own=own))
        if results.listing.first:
            return results._replace(corrected=corrected)
    return with_answers(learner, among, found)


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
        found = understand(user, scope.posts, last.text, results, scope=scope).listing.first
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
    """Count the links that a search shows. Only a class's teachers are told more than whether it has any."""
    if not words:
        return None
    posts = scope.posts if scope else Post.objects.all()
    results = find(user, posts, words, scope=scope, typing=True)
    if not results.listing.first or (scope and results.query.is_question):
        results = understand(user, posts, words, results, scope=scope)
    return len(results.one_per_resource(user).listing.first)
