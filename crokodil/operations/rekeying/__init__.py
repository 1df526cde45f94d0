"""Bringing stored links in line with a new rule for addresses or match keys. It is for migrations.

The tables are then as an earlier version had them, so today's models and services cannot be used. Rows
are read and written only through the migration's `apps`, and what refers to a resource or a post is found
from those models. Only functions that touch no table are imported, such as `match_key` and `head_of`.
"""

from collections.abc import Callable

from django.apps.registry import Apps

from crokodil.operations.rekeying import derived, resources


def rekey(apps: Apps, *, concerns: Callable[[str], bool], readdress: Callable[[str], str] = str) -> None:
    """Give each address that `concerns` picks the form that `readdress` returns, and today's match key.

    Resources whose keys then meet become one, and so do two posts of one person.
    """
    moves, changed = resources.move_all(apps, concerns, readdress)
    posts = apps.get_model("library.Post").objects
    for pk, url in [row for row in posts.values_list("pk", "url").iterator() if concerns(row[1])]:
        if readdress(url) != url:
            posts.filter(pk=pk).update(url=readdress(url), unread=True)
            changed.add(pk)
    derived.follow_moves(apps, moves)
    derived.refresh(apps, changed)
