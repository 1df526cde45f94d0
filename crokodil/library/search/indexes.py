"""Clauses in the SQL of each database's index: FTS5 on SQLite, and a GIN index on PostgreSQL.

Terms hold only letters, digits and `~+#_`, and are sent as parameters.
"""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection

from crokodil.library.search.syntax import Clause, Phrase


class Match(NamedTuple):
    """Which rows of an index, called `found`, meet some clauses."""

    table: str
    post: str
    condition: str
    parameters: list[str]


def match(clauses: Sequence[Clause], *, in_head: bool = False) -> Match:
    """At least one clause must not be excluded. With `in_head`, words must be in the title or the tags."""
    return (_fts5 if connection.vendor == "sqlite" else _gin)(clauses, in_head)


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
