"""The Netscape bookmark file, which every browser and most bookmark services write."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from html import escape
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crokodil.core.isolation import hurried
from crokodil.exchange.entries import Entry, Folder, Format, Link, Writer, marked_by, or_skipped
from crokodil.exchange.formats.html_nesting import STYLES, check_nesting
from crokodil.exchange.scope import Scope
from crokodil.exchange.values import unix_time
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Audience, Post
from crokodil.library.paths import clean_path
from crokodil.library.tags import TypedTag, tags_of

_MARK = rb"(?s)\A(?=<).*?(netscape-bookmark-file|<dt>\s*<(a|h3)\b)"
_UNFILED = 0
_PARSING_SECONDS, _PARSED_A_SECOND = 2, 5_000_000  # Many times what an ordinary file takes.
_TOP = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""


def parse_html(content: bytes) -> LexborHTMLParser:
    check_nesting(content)
    with suppress(UnicodeError):
        with hurried(_PARSING_SECONDS + len(content) / _PARSED_A_SECOND):
            document = LexborHTMLParser(content, encoding=True)
        if "\ufffd" not in document.text() or "\ufffd".encode() in content:
            return document
    raise ValidationError(_("The file is not in the encoding that it declares. Save it as UTF-8."))


def read(content: bytes) -> Iterator[Entry]:
    # The parsed page is seven times the file's size. It is let go of before the entries are made.
    found = deque(_items(parse_html(content)))
    while found:
        item = found.popleft()
        yield or_skipped(item.href or item.text, partial(_folder if item.href is None else _link, item))


class _Item(NamedTuple):
    names: tuple[str, ...]
    text: str
    description: str
    href: str | None = None  # None for a folder.
    tags: str = ""
    private: str = ""
    add_date: str = ""


def _items(document: LexborHTMLParser) -> Iterator[_Item]:
    # Folders by list. A folder's list is the first one after its heading, however the tags nest.
    folders: dict[int, tuple[str, ...]] = {}
    heading: tuple[str, ...] | None = None
    for node in document.css("dl, dt h3, dt a"):
        if node.tag != "dl" and _term(node) is None:  # It is part of a note.
            continue
        names, tag = _enclosing(node, folders), node.tag
        if tag == "dl":
            folders[node.mem_id], heading = heading or names, None
        elif tag == "h3":
            heading = (*names, node.text())
            if node.text().strip():
                yield _Item(heading, node.text(), _description(node))
        else:
            heading, given = None, node.attributes
            attributes = [(given.get(name) or "").strip() for name in _Item._fields[3:]]
            yield _Item(names, node.text(), _description(node), *attributes)


def _term(node: LexborNode) -> LexborNode | None:
    """The <DT> that it is in. A <B> left open in an earlier note comes between the two."""
    parent = node.parent
    while parent is not None and parent.tag != "dt":
        parent = parent.parent if (parent.tag or "").encode() in STYLES else None
    return parent


def _enclosing(node: LexborNode, folders: dict[int, tuple[str, ...]]) -> tuple[str, ...]:
    parent = node.parent
    while parent is not None and parent.mem_id not in folders:
        parent = parent.parent
    return () if parent is None else folders[parent.mem_id]


def _folder(item: _Item) -> Folder:
    return Folder(_path(item.names), item.description)


def _link(item: _Item) -> Link:
    draft = Draft.of(
        item.href or "",
        title=item.text,
        note=item.description,
        tags=[TypedTag.parse(label) for label in item.tags.split(",") if label.strip() != "no_tag"],
        audience=Audience.PRIVATE if item.private.lower() in ("1", "true", "yes") else None,
        saved_at=unix_time(item.add_date),
    )
    path = _path(item.names)
    return Link(draft, (path,) if path else ())


@lru_cache(maxsize=1)
def _path(names: tuple[str, ...]) -> tuple[str, ...]:
    """An overlong folder name is cut, rather than costing the links in it."""
    return clean_path(" ".join(name.split())[: Activity.MAX_NAME] for name in names)


def _description(node: LexborNode) -> str:
    """The <DD> after the entry's <DT>, up to any list that the parser nested in it."""
    sibling = term.next if (term := _term(node)) else None
    while sibling is not None and sibling.is_text_node:
        sibling = sibling.next
    if sibling is None or sibling.tag != "dd":
        return ""
    parts = (child for child in sibling.iter(include_text=True) if child.tag != "dl")
    return "".join("\n" if part.tag == "br" else part.text() for part in parts).strip()


def write(scope: Scope) -> Iterator[str]:
    """A post that is filed in two activities is in both folders."""
    filed: dict[int, list[str]] = defaultdict(list)
    for post in scope.posts():
        for place in scope.places(post) or [_UNFILED]:
            filed[place].append(_written(post))
    yield _TOP
    open_folders = 0
    for activity, depth in scope.activities():
        yield "</DL><p>\n" * (open_folders - depth)
        yield f"<DT><H3>{escape(activity.name)}</H3>\n{_note(activity.description)}<DL><p>\n"
        yield from filed[activity.pk]
        open_folders = depth + 1
    yield "</DL><p>\n" * open_folders
    yield from filed[_UNFILED]
    yield "</DL><p>\n"


def _written(post: Post) -> str:
    """Other services publish what is not marked private. The format has no way to put a comma in a tag."""
    attributes = {
        "HREF": post.url,
        "ADD_DATE": str(int(post.saved_at.timestamp())),
        "PRIVATE": "0" if post.audience == Audience.EVERYONE else "1",
        "TAGS": ",".join(tag.typed.replace(",", " ") for tag in tags_of(post)),
    }
    written = " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())
    return f"<DT><A {written}>{escape(post.title)}</A>\n{_note(post.note)}"


def _note(text: str) -> str:
    return f"<DD>{escape(text)}\n" if text else ""


FORMAT = Format(gettext_lazy("browser bookmarks (HTML)"), marked_by(_MARK), read)
WRITER = Writer(gettext_lazy("Bookmarks (HTML), for a browser"), "html", "text/html", write)
