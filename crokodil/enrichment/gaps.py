"""What is missing from the text that was read. A gap is stored as numbers, and worded when it is shown."""

from typing import TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.core.wording import grouped
from crokodil.enrichment.documents import Document
from crokodil.library.links import Kind
from crokodil.library.search.entries import indexed_share


class Gap(TypedDict):
    kind: str
    count: int
    total: int


def gaps_of(document: Document) -> list[Gap]:
    gaps = []
    if document.is_cut:
        gaps.append(_cut(document))
    if document.is_scan:
        gaps.append(Gap(kind="scan", count=document.pictures, total=document.parts))
    elif document.pictures:
        gaps.append(Gap(kind="pictures", count=document.pictures, total=document.parts))
    elif not (document.text or document.is_cut):
        gaps.append(Gap(kind="empty", count=0, total=0))
    if (share := indexed_share(document.text)) < 1:
        gaps.append(Gap(kind="index", count=int(100 * share), total=100))
    return gaps


def _cut(document: Document) -> Gap:
    if document.cues and (minutes := int(document.cues[-1][1] // 60)):
        return Gap(kind="minutes", count=minutes, total=document.minutes)
    if document.whole_parts:
        kind = "slides" if document.kind == Kind.SLIDES else "pages"
        return Gap(kind=kind, count=document.whole_parts, total=document.parts)
    return Gap(kind="characters", count=len(document.text), total=0)


def worded(gap: Gap) -> str:
    sentences = {
        "pages": _("It is very long. Only the first %(count)s of its %(total)s pages were read."),
        "slides": _("It is very long. Only the first %(count)s of its %(total)s slides were read."),
        "minutes": _("The captions are very long. Only the first %(count)s of %(total)s minutes were read."),
        "characters": _("It is very long. Only its first %(count)s characters were read."),
        "index": _(
            "It has so many different words that only about the first %(count)s%% of it can be searched."
        ),
        "scan": _("It is a scan: its pages are pictures, so the words on them cannot be searched."),
        "pictures": ngettext(
            "%(count)s of its %(total)s pages is a picture, so any words on it cannot be searched.",
            "%(count)s of its %(total)s pages are pictures, so any words on them cannot be searched.",
            gap["count"],
        ),
        "empty": _("No text was found in it, so what it says cannot be searched."),
    }
    return sentences[gap["kind"]] % {"count": grouped(gap["count"]), "total": grouped(gap["total"])}
