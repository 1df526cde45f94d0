"""A post before it is stored, as forms, the API and importers all describe it."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.core.text import one_line, paragraphs, within
from crokodil.library.links import clean_url, match_key, with_anonymous_links, with_unwrapped_links
from crokodil.library.models import Post, PostText
from crokodil.library.tags import TypedTag, distinct


class Draft(NamedTuple):
    url: str
    key: str
    title: str
    note: str
    text: str
    tags: tuple[TypedTag, ...]
    activities: frozenset[int]
    audience: str | None  # None is the default for a new post, and no change to an earlier one.
    saved_at: datetime | None

    @classmethod
    def of(
        cls,
        url: str,
        *,
        title: str = "",
        note: str = "",
        text: str = "",
        tags: Iterable[TypedTag] = (),
        activities: Iterable[int] = frozenset(),
        audience: str | None = None,
        saved_at: datetime | None = None,
    ) -> "Draft":
        """Tidy and check the parts. Raises ValidationError."""
        url = clean_url(url)
        tags = distinct(tags)
        if len(tags) > Post.MAX_TAGS:
            raise ValidationError(_("A post can have at most %d tags.") % Post.MAX_TAGS)
        return cls(
            url=url,
            key=match_key(url),
            title=within(Post.MAX_TITLE, with_anonymous_links(one_line(title)), gettext_noop("The title")),
            note=within(Post.MAX_NOTE, with_anonymous_links(paragraphs(note)), gettext_noop("The note")),
            text=within(
                PostText.MAX_LENGTH, with_unwrapped_links(paragraphs(text)), gettext_noop("The text")
            ),
            tags=tags,
            activities=frozenset(activities),
            audience=audience,
            saved_at=saved_at,
        )
