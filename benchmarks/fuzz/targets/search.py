"""The first line is searched for. The rest is a post's text, in which the words are marked."""

from benchmarks.fuzz.contract import Target, require
from benchmarks.fuzz.world import TEXTS, World
from crokodil.core.text import paragraphs
from crokodil.library.drafts import Draft
from crokodil.library.models import Post
from crokodil.library.posts import save_posts
from crokodil.library.search.results import search
from crokodil.library.search.snippets import Highlighter
from crokodil.library.search.syntax import parse


def read(data: bytes) -> tuple[str, str]:
    typed, _break, text = data.decode(errors="replace").partition("\n")
    query, text = parse(typed), paragraphs(text)
    for reading in filter(None, (query, query.completed(), query.taken_apart())):
        highlighter = Highlighter(reading)
        for whole in (text, *TEXTS):
            pieces = highlighter.marked(whole)
            require("".join(piece for piece, _is_hit in pieces) == whole, "Marking changes a text.", whole)
    return typed, text


def store(world: World, found: tuple[str, str]) -> None:
    typed, text = found
    draft = Draft.of("https://example.org/text", title=text[:100], text=text)
    [saved] = save_posts(owner=world.teacher, drafts=[draft])
    results = search(world.teacher, Post.objects.all(), typed, typing=True)
    results.listing.posts(world.teacher, 0, 20)
    Highlighter(results.query).snippets([saved.post, *world.posts])
    hidden = search(world.ana, Post.objects.all(), typed).listing
    require(not hidden.posts(world.ana, 0, 20), "A stranger finds a hidden post.", typed)


TARGET = Target(read, store)
