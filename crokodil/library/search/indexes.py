"""Clauses in the SQL of each database's index: FTS5 on SQLite, and a GIN index on PostgreSQL.

Terms hold only letters, digits and `~+#_`, and are sent as parameters.
"""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connection

from crokodil.accounts.models import User
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.entries import PUBLIC
from crokodil.library.search.ranking import Candidate
from crokodil.library.search.syntax import Clause, Phrase

_FEW = 2000
_NOTES_RANKED = 2000  # Characters.


class Match(NamedTuple):
    """Which rows of an index, called `found`, meet some clauses."""

    table: str
    post: str
    condition: str
    parameters: list[str]


def match(clauses: Sequence[Clause], *, in_head: bool = False) -> Match:
    """At least one clause must not be excluded. With `in_head`, words must be in the title or the tags."""
    return (_fts5 if connection.vendor == "sqlite" else _gin)(clauses, in_head)


def readers(posts: PostQuerySet, *, seen_by: User | None, limit: int) -> list["Reader"]:
    """Together they read these posts or, with `seen_by`, those of them that this viewer may see."""
    if seen_by and connection.vendor == "postgresql":
        # It has no index of all that somebody sees, and would go through every post of the site.
        own, public, shared = posts.by_source(seen_by)
        return [Reader(own, limit), _PublicReader(public, limit), Reader(shared, limit)]
    return [Reader(posts.visible_to(seen_by) if seen_by else posts, limit)]


class Reader:
    """Reads from the index the last added of some posts that match, and no further."""

    def __init__(self, posts: PostQuerySet, limit: int) -> None:
        self._posts, self._limit = posts.order_by().values("id"), limit
        # SQLite would look up every match, however few posts are searched. PostgreSQL weighs that itself.
        self._are_few = connection.vendor == "sqlite" and self._posts[:_FEW].count() < _FEW

    def matching(self, clauses: Sequence[Clause], *, in_head: bool = False) -> list[Candidate]:
        found = match(clauses, in_head=in_head)
        try:
            posts, parameters = self._posts.query.sql_with_params()
        except EmptyResultSet:
            return []
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT post_id, title, tags, substr(notes, 1, {_NOTES_RANKED}), keywords"
                f" FROM library_searchentry WHERE post_id IN (SELECT {found.post} FROM {found.table}"
                f" {self._among(posts, found.post)} AND {found.condition}"
                f" ORDER BY {found.post} DESC LIMIT {self._limit})",
                [*parameters, *found.parameters],
            )
            return list(map(Candidate._make, cursor.fetchall()))

    def _among(self, posts: str, post: str) -> str:
        if self._are_few:
            return f"WHERE +{post} IN ({posts})"
        return f"CROSS JOIN ({posts}) post WHERE post.id = {post}"


class _PublicReader(Reader):
    """The index knows which posts are public. So it leads, and only so many are looked up as are needed."""

    def matching(self, clauses: Sequence[Clause], *, in_head: bool = False) -> list[Candidate]:
        return super().matching([*clauses, Clause((Phrase((PUBLIC,)),))], in_head=in_head)

    def _among(self, posts: str, post: str) -> str:
        return (
            f"CROSS JOIN LATERAL (SELECT FROM ({posts}) post WHERE post.id = {post} LIMIT 1) post WHERE true"
        )


def _fts5(clauses: Sequence[Clause], in_head: bool) -> Match:
    def spelt(phrase: Phrase, excluded: bool) -> str:
        columns = "{title tags}: " if in_head and not (excluded or phrase.is_mark) else ""
        return f'{columns}"{" ".join(phrase.terms)}"{"*" if phrase.is_prefix else ""}'

    def group(clause: Clause) -> str:
        return f"({' OR '.join(spelt(phrase, clause.excluded) for phrase in clause.phrases)})"

    wanted = " AND ".join(group(clause) for clause in clauses if not clause.excluded)
    unwanted = " OR ".join(group(clause) for clause in clauses if clause.excluded)
    expression = f"({wanted}) NOT ({unwanted})" if unwanted else wanted
    return Match(
        "library_searchindex found", "found.rowid", "found.library_searchindex MATCH %s", [expression]
    )


def _gin(clauses: Sequence[Clause], in_head: bool) -> Match:
    """Phrases are checked in the row, since PostgreSQL would not keep the positions of a long text."""
    parameters = []

    def spelt(phrase: Phrase, in_head: bool) -> str:
        carets = [""] if phrase.is_mark else ["^"] if in_head else ["", "^"]
        star = ":*" if phrase.is_prefix else ""
        either = (" | ".join(f"'{caret}{term}'{star}" for caret in carets) for term in phrase.terms)
        parameters.append(f"({') & ('.join(either)})")
        if len(phrase.terms) == 1:
            return "found.terms @@ %s::tsquery"
        parameters.append(f" {' '.join(phrase.terms)} ")
        fields = ["marks"] if phrase.is_mark else ["title", "tags", *([] if in_head else ["notes", "body"])]
        text = " || ' ~ ' || ".join(f"found.{field}" for field in fields)
        return f"(found.terms @@ %s::tsquery AND strpos(' ' || {text} || ' ', %s) > 0)"

    def group(clause: Clause) -> str:
        options = " OR ".join(spelt(phrase, in_head and not clause.excluded) for phrase in clause.phrases)
        return f"{'NOT ' if clause.excluded else ''}({options})"

    return Match("library_searchentry found", "found.post_id", " AND ".join(map(group, clauses)), parameters)
