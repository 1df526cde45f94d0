"""Searching some posts: a viewer's own, or all that they may see."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from heapq import nlargest
from operator import or_
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.db.models.expressions import RawSQL

from crokodil.accounts.models import User
from crokodil.library.listings import WINDOW, Listing, newest
from crokodil.library.models.posts import Post, PostQuerySet
from crokodil.library.models.search import TITLE_INDEXED, TITLE_START, SearchEntry
from crokodil.library.search.indexes import Reader, match, readers
from crokodil.library.search.ranking import Candidate, Ranker
from crokodil.library.search.syntax import Clause, Query, parse
from crokodil.library.search.terms import terms_in, words_in

_LITTLE = 25


class Results(NamedTuple):
    listing: Listing
    query: Query
    """As it was understood in the end."""
    pinned: Sequence[int] = ()
    """The posts that come first however the rest is ranked, such as those with the very title."""
    meant: Collection[int] = ()
    """The posts that answer it without having all its words."""
    corrected: str = ""
    """What was searched for, if what was typed is misspelt."""

    def led_by(self, posts: Sequence[int]) -> "Results":
        if not posts:
            return self
        listing = self.listing
        rest = None if listing.rest is None else listing.rest.exclude(id__among=posts)
        listing = replace(listing, first=[*dict.fromkeys([*posts, *listing.first])], rest=rest)
        return self._replace(listing=listing, pinned=[*dict.fromkeys([*posts, *self.pinned])])

    def one_per_resource(self, viewer: User) -> "Results":
        return self._replace(listing=self.listing.one_per_resource(viewer))


def search(
    viewer: User, posts: PostQuerySet, typed: str, *, own: bool = False, typing: bool = False
) -> Results:
    """Of these posts, those that match and that the viewer may see or, with `own`, has saved.

    Best first or, with no words to rank by, newest first. If nothing is found, the last word is
    taken to be unfinished. With `typing` it is also if little is, and what that adds comes last.
    If little is found, posts that have the halves of a compound apart follow. An exact title leads.
    """
    query, seen_by = parse(typed), None if own else viewer
    posts = posts.live().filter(owner=viewer) if own else posts
    posts = _meeting(posts, query, viewer)
    listing = _listing(posts, query, seen_by)
    titled = _titled(posts.visible_to(seen_by) if seen_by else posts, query) if listing.first else []
    may_go_on = (
        typing and len(listing.first) < _LITTLE and bool(query.ranked) and len(query.clauses[-1].word) > 2
    )
    if (may_go_on or not listing.first) and (completed := query.completed()):
        listing, query = _followed_by(listing, _listing(posts, completed, seen_by)), completed
    if len(listing.first) < _LITTLE and (apart := query.taken_apart()):
        listing, query = _followed_by(listing, _listing(posts, apart, seen_by)), apart
    if typed.strip() and query == Query():  # Only punctuation.
        return Results(Listing([]), query)
    return Results(listing, query).led_by(titled)


def matching(viewer: User, posts: PostQuerySet, typed: str) -> PostQuerySet:
    """Those of these posts that match, unranked. Unlike `search`, it leaves visibility to its caller."""
    query = parse(typed)
    if typed.strip() and query == Query():  # Only punctuation.
        return posts.none()
    posts = _meeting(posts, query, viewer)
    found = _matching(posts, query.clauses)
    if (completed := query.completed()) and not found.exists():
        return _matching(posts, completed.clauses)
    return found


def _meeting(posts: PostQuerySet, query: Query, viewer: User) -> PostQuerySet:
    for group in query.conditions:
        posts = posts.filter(reduce(or_, (condition.for_viewer(viewer) for condition in group)))
    return posts


def _titled(posts: PostQuerySet, query: Query) -> list[int]:
    """Find the posts whose title has just the query's terms. Those that spell them alike come first."""
    if not (title := " ".join(terms_in(query.text))):
        return []
    entries = SearchEntry.objects.alias(start=TITLE_START).filter(start=title[:TITLE_INDEXED])
    # Given the whole title or the posts' own filters, SQLite would choose a scan over the few ids.
    if not (ids := [pk for pk, terms in entries.values_list("pk", "title") if terms == title]):
        return []
    found = Post.objects.filter(Exists(posts.filter(pk=OuterRef("pk"))), id__among=ids)
    rows = (found if query.words else _matching(found, query.required)).order_by().values_list("pk", "title")
    spelt = words_in(query.text)
    return [pk for pk, _title in nlargest(WINDOW, rows, key=lambda row: (words_in(row[1]) == spelt, row[0]))]


def _followed_by(listing: Listing, more: Listing) -> Listing:
    rest = None if more.rest is None else more.rest.exclude(id__among=listing.first)
    return Listing(list(dict.fromkeys(listing.first + more.first)), rest)


def _listing(posts: PostQuerySet, query: Query, seen_by: User | None) -> Listing:
    if not query.ranked:
        return newest(_matching(posts, query.clauses), seen_by=seen_by)
    clauses, rest = query.required, None
    parts = [_candidates(reader, clauses) for reader in readers(posts, seen_by=seen_by, limit=WINDOW + 1)]
    candidates = [found for part in parts for found in part]
    if any(len(part) > WINDOW for part in parts):
        seen = posts.visible_to(seen_by) if seen_by else posts
        rest = _matching(seen, clauses).exclude(id__among=[found.post for found in candidates])
    score = Ranker(query.ranked).score
    candidates.sort(key=lambda found: (score(found), found.post), reverse=True)
    return Listing([found.post for found in candidates], None if rest is None else rest.order_by("-pk"))


def _candidates(reader: Reader, clauses: Sequence[Clause]) -> list[Candidate]:
    """Where too many match to rank them all, those that match in the title or the tags are preferred."""
    if len(latest := reader.matching(clauses)) <= WINDOW:
        return latest
    preferred = reader.matching(clauses, in_head=True)
    return preferred if len(preferred) > WINDOW else list({*preferred, *latest})


def _matching(posts: PostQuerySet, clauses: Sequence[Clause]) -> PostQuerySet:
    def ids(clauses: Sequence[Clause]) -> RawSQL:
        found = match(clauses)
        return RawSQL(f"SELECT {found.post} FROM {found.table} WHERE {found.condition}", found.parameters)

    if not clauses:
        return posts
    if all(clause.excluded for clause in clauses):
        return posts.exclude(pk__in=ids([Clause(sum((clause.phrases for clause in clauses), ()))]))
    return posts.filter(pk__in=ids(clauses))
