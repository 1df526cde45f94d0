"""Putting what was read on a post. What its owner wrote always stays."""

from crokodil.enrichment.documents import Document
from crokodil.library import links
from crokodil.library.changes import Change, Text
from crokodil.library.links import Kind
from crokodil.library.models import Post, PostText

_PLAYED = (Kind.VIDEO, Kind.AUDIO)


def take_page(change: Change, page: Document) -> None:
    post = change.post
    _describe(post, page)
    change.texts[PostText.Origin.PAGE] = Text(page.text)
    if not post.texts.filter(origin=PostText.Origin.FILE).exists():  # Captions know these better.
        is_played = page.kind == Kind.PAGE and links.kind_of(post.url) in _PLAYED
        post.found_kind = "" if is_played else page.kind
        post.language, post.minutes = page.language, 0 if post.kind in _PLAYED else page.minutes


def take_file(change: Change, file: Document) -> None:
    post = change.post
    change.texts[PostText.Origin.FILE] = Text(file.text, file.cues)
    post.language, post.minutes = file.language, file.minutes
    if links.is_file(post.url):
        _describe(post, file)


def _describe(post: Post, document: Document) -> None:
    if document.title and (post.title_found or not post.title):
        post.title, post.title_found = document.title, True
    post.description = document.description or post.description
