"""IMS Common Cartridge, which learning platforms export: its web links, in their modules."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from defusedxml import ElementTree
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.exchange import archives
from crokodil.exchange.entries import Entry, Format, Link, or_skipped
from crokodil.library.drafts import Draft
from crokodil.library.paths import check_depth, clean_path

_MANIFEST = "imsmanifest.xml"


def read(content: bytes) -> Iterator[Entry]:
    with archives.opened(content) as archive:
        manifest = _xml(archive, _MANIFEST)
        places = defaultdict(list)
        for organisation in manifest.iterfind(".//{*}organization"):
            for name, names in _items(organisation, (), depth=0):
                places[name].append(names)
        for resource in manifest.iterfind(".//{*}resource"):
            if resource.get("type", "").startswith("imswl"):
                name = resource.get("identifier", "")
                yield or_skipped(name, partial(_link, archive, resource, places[name]))


def _items(parent: Element, names: tuple[str, ...], depth: int) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each resource in the course's outline, with the titles of the modules around it."""
    check_depth(depth)
    for item in parent.iterfind("{*}item"):
        yield item.get("identifierref", ""), names
        yield from _items(item, (*names, item.findtext("{*}title", "")), depth + 1)


def _link(archive: archives.Archive, resource: Element, places: list[tuple[str, ...]]) -> Link:
    link = _xml(archive, unquote(_href(resource, "file")))
    draft = Draft.of(_href(link, "url"), title=link.findtext("{*}title", ""))
    return Link(draft, tuple(filter(None, map(clean_path, places))))


def _href(parent: Element, tag: str) -> str:
    return next((child.get("href", "") for child in parent.iterfind(f"{{*}}{tag}")), "")


def _xml(archive: archives.Archive, name: str) -> Element:
    try:
        root: Element = ElementTree.fromstring(archive.read(name))
    except (SyntaxError, ValueError, LookupError) as error:
        raise ValidationError(
            _("“%(name)s” is not valid XML: %(error)s.") % {"name": name, "error": error}
        ) from None
    return root


FORMAT = Format(gettext_lazy("a course (Common Cartridge)"), lambda sample: _MANIFEST in sample.members, read)
