"""Searching some posts. Begin from `Post.objects.visible_to`, or a part of it."""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models.expressions import RawSQL

from crokodil.accounts.models import User
from crokodil.library.listings import WINDOW, Listing, newest
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.indexes import match
from crokodil.library.search.ranking import Candidate, Ranker
from crokodil.library.search.syntax import Clause, Query, parse

_NOTES_RANKED = 2000  # Characters.


class Results(NamedTuple):
    listing: Listing
    query: Query
    """As it was understood in the end."""

    def one_per_resource(self, viewer: User) -> "Results":
        return self._replace(listing=self.listing.one_per_resource(viewer))


def search(posts: PostQuerySet, typed: str, *, seen_by: User | None = None) -> Results:
    """Best first or, with no words to rank by, newest first; `seen_by` is as for `newest`.

    If nothing is found, the last word is taken to be unfinished.
    """
    query = parse(typed)
    posts = posts.filter(*query.conditions)
    listing = _listing(posts, query, seen_by)
    if not listing.first and (completed := query.completed()):
        return Results(_listing(posts, completed, seen_by), completed)
    if typed.strip() and query == Query():  # Only punctuation.
        return Results(Listing([]), query)
    return Results(listing, query)


def _listing(posts: PostQuerySet, query: Query, seen_by: User | None) -> Listing:
    if not query.ranked:
        return newest(_matching(posts, query.clauses), seen_by=seen_by)
    candidates, rest = _candidates(posts, query.required), None
    if len(candidates) > WINDOW:  # The best may be among the older ones.
        candidates = list({*candidates, *_candidates(posts, query.required, in_head=True)})
        rest = _matching(posts, query.required).exclude(id__among=[found.post for found in candidates])
    score = Ranker(query.ranked).score
    candidates.sort(key=lambda found: (score(found), found.post), reverse=True)
    return Listing([found.post for found in candidates], None if rest is None else rest.order_by("-pk"))


def _matching(posts: PostQuerySet, clauses: Sequence[Clause]) -> PostQuerySet:
    def ids(clauses: Sequence[Clause]) -> RawSQL:
        found = match(clauses)
        return RawSQL(f"SELECT {found.post} FROM {found.table} WHERE {found.condition}", found.parameters)

    if not clauses:
        return posts
    if all(clause.excluded for clause in clauses):
        return posts.exclude(pk__in=ids([Clause(sum((clause.phrases for clause in clauses), ()))]))
    return posts.filter(pk__in=ids(clauses))


def _candidates(posts: PostQuerySet, clauses: Sequence[Clause], *, in_head: bool = False) -> list[Candidate]:
    """The last added that match, and one more than are ranked. The index is read only that far."""
    found = match(clauses, in_head=in_head)
    try:
        among, parameters = posts.order_by().values("id").query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT post_id, title, tags, substr(notes, 1, {_NOTES_RANKED}), keywords"
            " FROM library_searchentry WHERE post_id IN ("
            f"SELECT post.id FROM {found.table} CROSS JOIN ({among}) post"
            f" WHERE post.id = {found.post} AND {found.condition}"
            f" ORDER BY {found.post} DESC LIMIT {WINDOW + 1})",
            [*parameters, *found.parameters],
        )
        return list(map(Candidate._make, cursor.fetchall()))
