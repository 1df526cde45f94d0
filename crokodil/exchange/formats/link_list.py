"""Plain text with a link on each line, and perhaps a title beside it."""

import re
from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import decode
from crokodil.exchange.entries import Entry, Format, Link, Sample, Skipped, or_skipped
from crokodil.library.drafts import Draft
from crokodil.library.links import find_link, find_links

_BULLET = re.compile(r"^\s*([-*•]|\d+[.)])\s+")
_MARKDOWN = re.compile(r"\[([^\][]{1,500})\]\(((?:(?!\]\()[^\s)])+)\)")
_AROUND_TITLE = " \t-–—:|,;[]()<>*"


def recognises(sample: Sample) -> bool:
    """Not markup, code or a binary file that happens to hold an address."""
    if re.search(rb"\A(%PDF|\{|<(?!http))|[\x01-\x08]|href=|\": ?\"http", sample.head):
        return False
    return any(map(find_link, sample.head.decode("latin-1").splitlines()))


def read(content: bytes) -> Iterator[Entry]:
    for number, line in enumerate(decode(content).splitlines(), 1):
        links = titled_links(line)
        for url, title in links.items():
            yield or_skipped(url, partial(_link, url, title))
        if line.strip() and not links:
            yield Skipped(_("Line %d") % number, _("It has no web address."))


def titled_links(line: str) -> dict[str, str]:
    """Its links. One alone is titled by the line's other words, and several only as Markdown does it."""
    line = _BULLET.sub("", line).strip()
    links = dict.fromkeys(find_links(line), "")
    if len(links) != 1:
        return links | {url: title for title, url in _MARKDOWN.findall(line) if url in links}
    [url] = links
    title = re.sub(r"(?<!\s)\s+([,.;])(?=\s)", r"\1", line.replace(url, "")).strip(_AROUND_TITLE)
    return {url: title if title.strip(".") else ""}


def _link(url: str, title: str) -> Link:
    return Link(Draft.of(url, title=title))


FORMAT = Format(gettext_lazy("a list of links (plain text)"), recognises, read)
