"""What is indexed of a post."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from crokodil.library import links
from crokodil.library.models import Audience, Post, TagType
from crokodil.library.search.terms import BREAK, MAX_WORD, keywords_of, label_words, mark, terms_in, words_in
from crokodil.library.tags import TypedTag

HEAD = ("title", "tags", "notes", "marks")
BODY = ("keywords", "body")
PUBLIC = mark("for", ["everyone"])
"""Lets the index pass over other classes' posts. It never decides who sees one: a blocked post keeps it."""

_MAX_DOMAINS = 10
# PostgreSQL indexes a megabyte of distinct terms for a row. So that both databases find the same,
# a field ends where it has passed its share of bytes, which no prose does.
_FIELD_BYTES, _BODY_BYTES = 100_000, 550_000


def head_of(post: Post, tags: Iterable[TypedTag]) -> tuple[str, ...]:
    """The values of `HEAD`."""
    url = post.url
    tag_terms: list[str] = []
    marks = [PUBLIC] if post.chosen_audience == Audience.EVERYONE else []
    marks += [*_site_marks(links.site_of(url)), mark("is", [post.kind])]
    for tag in tags:
        terms, tag_marks = _tag_terms(tag.label, tag.type)
        tag_terms += terms
        marks += tag_marks
    address = links.readable_path(url) if links.is_file(url) else unquote(url.partition("://")[2])
    title, notes = terms_in(post.title), _joined([post.note, post.description])
    notes += [BREAK, *(term for term in terms_in(address.removeprefix("www.")) if term not in title)]
    return _field(title), _field(tag_terms[:-1]), _field(notes), _field(marks)


def body_of(texts: Sequence[str]) -> tuple[str, str]:
    """The values of `BODY`."""
    if not texts:
        return "", ""
    terms = _joined(texts)
    return " ".join(keywords_of(terms, texts)), _field(terms, _BODY_BYTES)


def indexed_share(text: str) -> float:
    """How much of a full text the index takes, from its start."""
    terms = terms_in(text)
    return len(_field(terms, _BODY_BYTES).split()) / len(terms) if terms else 1


def _joined(texts: Sequence[str]) -> list[str]:
    terms: list[str] = []
    for text in filter(None, texts):
        terms += terms_in(text)
        terms.append(BREAK)
    return terms[:-1]


def _field(terms: list[str], budget: int = _FIELD_BYTES) -> str:
    if len(terms) * 16 * MAX_WORD > budget:
        for term in dict.fromkeys(terms):
            budget -= len(term.encode()) + 2
            if budget < 0:
                return " ".join(terms[: terms.index(term)])
    return " ".join(terms)


@lru_cache(maxsize=20_000)
def _tag_terms(label: str, type: str) -> tuple[list[str], list[str]]:
    words = label_words(label)
    typed = [] if type == TagType.TOPIC else [mark(type, [word]) for word in words]
    return [*terms_in(label), BREAK], [mark("tag", words), *typed]


@lru_cache(maxsize=20_000)
def _site_marks(site: str) -> list[str]:
    """One for the site and each domain above it."""
    names = site.split(".")[-_MAX_DOMAINS:]
    return [mark("site", words_in(".".join(names[start:]))) for start in range(len(names))]
