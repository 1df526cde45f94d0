"""Refusing HTML before it is parsed, which takes quadratic time in its depth."""

import re
from collections import Counter

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from crokodil.library.models import Activity
from crokodil.library.paths import check_depth

# Comments, and all tags but those that are empty, or that the next of their kind closes.
_TAG = re.compile(
    rb"<(?:!--(?:-?>|.*?(?:--!?>|\Z))|(/?)(?!(?:a|p|d[dt]|li|[bh]r|img|meta)[\s/>])([a-z][a-z0-9-]*)([\s/]?))",
    re.IGNORECASE | re.DOTALL,
)
_LISTS = (b"dl", b"ul")
# The parser copies each of these that has attributes and is left open into every later paragraph.
STYLES = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
_COSTLY = STYLES | {b"h3"}  # A heading that is left open has the text of all that follows.
_MAX_OPEN, _MAX_COSTLY = 2000, 50


def check_nesting(content: bytes) -> None:
    """By counting tags, which only estimates what stays open. So the parser also has a time limit."""
    still_open: Counter[bytes] = Counter()
    depth = 0
    for tag in _TAG.finditer(content.replace(b"\0", b"")):
        if not tag[2]:
            continue
        is_end, name, has_attributes = tag[1], tag[2].lower(), tag[3]
        is_harmless = not still_open[name] if is_end else name in STYLES and not has_attributes
        if is_harmless:
            continue
        still_open[name] += -1 if is_end else 1
        depth += -1 if is_end else 1
        if name in _LISTS and (lists := sum(still_open[kind] for kind in _LISTS)) > Activity.MAX_DEPTH + 1:
            check_depth(lists)
        if depth > _MAX_OPEN or (name in _COSTLY and sum(still_open[kind] for kind in _COSTLY) > _MAX_COSTLY):
            raise ValidationError(_("The file is damaged, or too complex to read."))
