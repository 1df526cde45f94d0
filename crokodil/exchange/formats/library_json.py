"""Our own JSON, which holds a library whole. docs/formats.md describes it."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import decode, storable
from crokodil.enrichment.uploads import File
from crokodil.exchange.entries import Entry, Folder, Format, Link, Writer, marked_by, or_skipped
from crokodil.exchange.formats.json_values import Record, as_names, parse
from crokodil.exchange.scope import Scope
from crokodil.exchange.values import read_time
from crokodil.library.drafts import Draft
from crokodil.library.forest import Forest
from crokodil.library.models import Audience, Post
from crokodil.library.paths import clean_path
from crokodil.library.tags import tags_of

VERSION = 1
_MARK = rb'\A\{.*?"(format_version|posts)"\s*:'


def write(scope: Scope) -> Iterator[str]:
    forest = scope.forest
    activities = [
        {"path": forest.path(activity.pk), "description": activity.description, "done": activity.done}
        for activity, _depth in scope.activities()
    ]
    yield f'{{"format_version": {VERSION},\n"activities": {json.dumps(activities)},\n"posts": ['
    for number, post in enumerate(scope.whole_posts()):
        yield ("," if number else "") + "\n" + json.dumps(describe(post, forest) | _contents(post))
    yield "\n]}\n"


def _contents(post: Post) -> dict[str, Any]:
    contents: dict[str, Any] = {"text": given[0].text} if (given := post.texts.all()) else {}
    if upload := getattr(post, "upload", None):
        with suppress(FileNotFoundError), upload.file.open("rb") as file:
            contents["file"] = {"name": upload.name, "base64": base64.b64encode(file.read()).decode()}
    return contents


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
    library = Record(parse(decode(content)))
    if library.get("format_version") not in (VERSION, str(VERSION)):
        message = _("The file's “format_version” is “%(found)s”, and this site reads version %(known)d.")
        found = storable(library.text("format_version")[:20])
        raise ValidationError(message % {"found": found, "known": VERSION})
    for number, activity in enumerate(library.items("activities"), 1):
        yield or_skipped(_("Activity %d") % number, partial(_folder, activity))
    for number, post in enumerate(library.items("posts"), 1):
        yield or_skipped(_("Post %d") % number, partial(_link, post))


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
    return Link(
        draft, tuple(filter(None, paths)), _file(Record(post.get("file"))) if post.get("file") else None
    )


def _file(file: Record) -> File:
    try:
        content = base64.b64decode(file.text("base64"), validate=True)
    except ValueError:
        raise ValidationError(_("Its file is damaged.")) from None
    return File.of(file.text("name"), content)


FORMAT = Format(gettext_lazy("a CROKODIL export (JSON)"), marked_by(_MARK, re.DOTALL), read)
WRITER = Writer(gettext_lazy("JSON, with everything, for CROKODIL"), "json", "application/json", write)
