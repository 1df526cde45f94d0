"""Our own JSON, which holds a library whole. docs/formats.md describes it."""

import base64
import io
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import UTC
from functools import partial
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from crokodil.core.text import one_line, paragraphs, storable, within
from crokodil.enrichment.documents import MAX_DESCRIPTION, MAX_TEXT
from crokodil.enrichment.gaps import Gap, worded
from crokodil.enrichment.models import Upload
from crokodil.enrichment.uploads import MAX_BYTES, File
from crokodil.exchange.entries import Entry, Folder, Format, Link, Remark, Writer, marked_by, or_skipped
from crokodil.exchange.formats.json_stream import JsonStream
from crokodil.exchange.formats.json_values import Record, as_names
from crokodil.exchange.kept_pages import KeptPage
from crokodil.exchange.scope import Scope
from crokodil.exchange.values import check_size, export_limit, read_time
from crokodil.library.drafts import Draft
from crokodil.library.forest import Forest
from crokodil.library.links import Kind, is_file
from crokodil.library.models import Audience, Post, PostText
from crokodil.library.paths import clean_path
from crokodil.library.tags import tags_of

VERSION = 1
NAME_IN_DOWNLOAD = "library.json"
_HEAD = {"format_version", "activities"}
_PIECE = 3 << 16  # A multiple of three, which base64 does not pad.
_MAX_GAPS = 10
_LONGEST_POST = 2 * MAX_BYTES
_MARK = rb'\A\{.*?"(format_version|posts)"\s*:'


def write(scope: Scope) -> Iterator[str]:
    forest = scope.forest
    activities = [
        {"path": forest.path(activity.pk), "description": activity.description, "done": activity.done}
        for activity, _depth in scope.activities()
    ]
    yield f'{{"format_version": {VERSION},\n"activities": {json.dumps(activities)},\n"posts": ['
    for number, post in enumerate(scope.whole_posts()):
        yield ",\n" if number else "\n"
        yield from _written(post, forest)
    yield "\n]}\n"


def _written(post: Post, forest: Forest) -> Iterator[str]:
    """A post's object. Its file comes last, in pieces."""
    texts = {text.origin: text.text for text in post.texts.all()}
    fields = describe(post, forest)
    if given := texts.get(PostText.Origin.GIVEN):
        fields["text"] = given
    if page := KeptPage.of(post, texts.get(PostText.Origin.PAGE, "")):
        fields["page"] = page._asdict()
    yield json.dumps(fields).removesuffix("}")
    if upload := getattr(post, "upload", None):
        yield from _written_file(upload)
    yield "}"


def _written_file(upload: Upload) -> Iterator[str]:
    try:
        file = upload.file.open("rb")
    except FileNotFoundError:  # The import then says that it is missing.
        yield f', "lost_file": {json.dumps(upload.name)}'
        return
    with file:
        yield f', "file": {{"name": {json.dumps(upload.name)}, "base64": "'
        while piece := file.read(_PIECE):
            yield base64.b64encode(piece).decode()
        yield '"}'


def describe(post: Post, forest: Forest) -> dict[str, Any]:
    """A post from `for_display`, as the export and the API give it."""
    return {
        "url": post.url,
        "title": post.title,
        "note": post.note,
        "tags": [{"label": tag.label, "type": tag.type} for tag in tags_of(post)],
        "activities": [forest.path(f.activity_id) for f in post.places if f.activity_id in forest],
        "audience": post.chosen_audience,
        "saved_at": post.saved_at.astimezone(UTC).isoformat().replace("+00:00", "Z"),
    }


def read(content: bytes) -> Iterator[Entry]:
    return stream(io.BytesIO(content))


def stream(file: IO[bytes]) -> Iterator[Entry]:
    """Read one post at a time. If the posts come before the other keys, the file is gone through twice."""
    head: dict[str, Any] = {}
    has_read_posts = False
    for key, values in _members(file):
        if key in _HEAD:
            head[key] = values.value()
        elif key == "posts" and head.keys() == _HEAD and not has_read_posts:
            yield from _activities(Record(head))
            yield from _posts(values)
            has_read_posts = True
        else:
            _skip(values)
    if not has_read_posts:
        yield from _activities(Record(head))
        for key, values in _members(file):
            if key == "posts":
                yield from _posts(values)
            else:
                _skip(values)


def _members(file: IO[bytes]) -> Iterator[tuple[str, JsonStream]]:
    file.seek(0)
    values = JsonStream(file, longest=_LONGEST_POST, check_size=partial(check_size, limit=export_limit()))
    return ((key.strip().lower(), values) for key in values.members())


def _items(values: JsonStream, key: str) -> Iterable[Any]:
    return values.items() if values.is_at_list else Record({key: values.value()}).items(key)


def _skip(values: JsonStream) -> None:
    deque(values.items() if values.is_at_list else [values.value()], maxlen=0)


def _activities(library: Record) -> Iterator[Entry]:
    if library.get("format_version") not in (VERSION, str(VERSION)):
        message = _("The file's “format_version” is “%(found)s”, and this site reads version %(known)d.")
        found = storable(library.text("format_version")[:20])
        raise ValidationError(message % {"found": found, "known": VERSION})
    for number, activity in enumerate(library.items("activities"), 1):
        yield or_skipped(_("Activity %d") % number, partial(_folder, activity))


def _posts(values: JsonStream) -> Iterator[Entry]:
    for number, post in enumerate(_items(values, "posts"), 1):
        yield (entry := or_skipped(_("Post %d") % number, partial(_link, post)))
        if isinstance(entry, Link) and "lost_file" in post:
            yield Remark(entry.draft.url, _("The site that made this export had lost its file."))


def _folder(value: Any) -> Folder:
    activity = Record(value)
    if path := clean_path(as_names(activity.items("path"), "path")):
        return Folder(path, activity.text("description"), activity.get("done") is True)
    raise ValidationError(_("It has no “path”."))


def _link(value: Any) -> Link:
    post = Record(value)
    audience = post.text("audience").strip().lower() or None
    if audience not in (None, *Audience.values):
        raise ValidationError(_("“audience” must be one of: %s.") % ", ".join(Audience.values))
    draft = Draft.of(
        post.text("url"),
        title=post.text("title"),
        note=post.text("note"),
        text=post.text("text"),
        tags=post.tags(),
        audience=audience,
        saved_at=read_time(post.text("saved_at")) if post.text("saved_at") else None,
    )
    paths = (clean_path(as_names(names, "activities")) for names in post.items("activities"))
    file = _file(Record(post.get("file"))) if post.get("file") else None
    page = _page(Record(post.get("page"))) if post.get("page") and not is_file(draft.url) else None
    return Link(draft, tuple(filter(None, paths)), file, page)


def _page(page: Record) -> KeptPage:
    kind, language = page.text("kind"), page.text("language")
    return KeptPage(
        text=within(MAX_TEXT, paragraphs(page.text("text")), gettext_noop("The text")),
        description=one_line(page.text("description"))[:MAX_DESCRIPTION],
        kind=kind if kind in Kind.values else "",
        language=language if re.fullmatch("[a-z]{2,3}", language) else "",
        minutes=_number(page, "minutes"),
        dead=page.get("dead") is True,
        gaps=[_gap(Record(gap)) for gap in page.items("gaps")[:_MAX_GAPS]],
    )


def _gap(record: Record) -> Gap:
    gap = Gap(kind=record.text("kind"), count=_number(record, "count"), total=_number(record, "total"))
    try:
        worded(gap)
    except KeyError:
        raise ValidationError(_("The file is damaged or cut short.")) from None
    return gap


def _number(record: Record, key: str) -> int:
    return int(record.text(key)) if re.fullmatch("[0-9]{1,9}", record.text(key)) else 0


def _file(file: Record) -> File:
    try:
        content = base64.b64decode(file.text("base64"), validate=True)
    except ValueError:
        raise ValidationError(_("Its file is damaged.")) from None
    return File.of(file.text("name"), content)


FORMAT = Format(gettext_lazy("a CROKODIL export (JSON)"), marked_by(_MARK, re.DOTALL), read)
WRITER = Writer(gettext_lazy("JSON, with everything, for CROKODIL"), "json", "application/json", write)
