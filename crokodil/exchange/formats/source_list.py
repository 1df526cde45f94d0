"""A numbered list of sources, to print or to hand in."""

from collections.abc import Iterator

from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy

from crokodil.core.text import searchable
from crokodil.exchange.entries import Writer
from crokodil.exchange.scope import Scope
from crokodil.library.models import Post


def write(scope: Scope) -> Iterator[str]:
    """Each resource once, as it was first saved, in order of title."""
    first: dict[int, Post] = {}
    for post in scope.posts():
        first.setdefault(post.resource_id, post)
    posts = sorted(first.values(), key=lambda post: searchable(str(post)))
    yield render_to_string("library/sources.html", {"posts": posts, "subject": scope.activity or scope.user})


WRITER = Writer(gettext_lazy("A list of sources, to print"), "", "text/html", write)
