import secrets
from collections.abc import Hashable, Mapping
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import Any

import segno
from django import template
from django.conf.locale import LANG_INFO
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from crokodil.library import links
from crokodil.library.models import Audience, Post, TagType
from crokodil.library.search.snippets import Marked
from crokodil.web import tables
from crokodil.web.pages import Page

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def component(name: str, **values: Hashable) -> str:
    """A template of `components/` that depends on these values alone. Lists repeat them, so they are kept."""
    return _rendered(name, get_language(), **values)


@lru_cache(maxsize=10_000)
def _rendered(name: str, language: str, **values: Hashable) -> str:
    return render_to_string(f"components/{name}.html", values)


@register.simple_tag
def submission() -> str:
    """A hidden field by which a view can tell that it got the same form twice."""
    return format_html('<input type="hidden" name="submission" value="{}">', secrets.token_hex(8))


register.simple_tag(tables.markup, name="cells")
register.filter(links.is_placeholder)


@register.simple_tag
def qr_code(url: str, label: str) -> str:
    """Dark on white in either colour scheme, as cameras want it."""
    code = segno.make_qr(url, error="m")
    drawn = code.svg_inline(omitsize=True, svgclass="qr", lineclass=None, light="#fff", border=3)
    return format_html('<span role="img" aria-label="{}">{}</span>', label, mark_safe(drawn))


@register.filter
def when(moment: datetime) -> str:
    age = timezone.now() - moment
    if timedelta(0) <= age < timedelta(minutes=1):
        text = _("just now")
    elif timedelta(0) <= age < timedelta(days=7):
        text = _ago(age)
    else:
        text = date_format(timezone.localtime(moment))
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(timespec="seconds"), text)


@register.filter
def day(value: date) -> str:
    return date_format(value, _("D j M") if value.year == timezone.localdate().year else "DATE_FORMAT")


def _ago(age: timedelta) -> str:
    """Whole phrases, since German bends the unit after "vor"."""
    if age.days:
        return ngettext("%d day ago", "%d days ago", age.days) % age.days
    if hours := age.seconds // 3600:
        return ngettext("%d hour ago", "%d hours ago", hours) % hours
    return ngettext("%d minute ago", "%d minutes ago", age.seconds // 60) % (age.seconds // 60)


@register.filter
def site(post: Post) -> str:
    return _("No address") if links.is_placeholder(post.url) else post.site


@register.filter
def at(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@register.filter
def tag_type(value: str) -> str:
    return str(TagType(value).label)


@register.filter
def posts_in(page: Page) -> str:
    if (count := page.listing.count) is None:
        return _("More than %s posts") % number_format(page.listing.at_least, force_grouping=True)
    return ngettext("%s post", "%s posts", count) % number_format(count, force_grouping=True)


@register.filter
def marked(pieces: Marked) -> str:
    return mark_safe("".join(format_html("<mark>{}</mark>" if hit else "{}", text) for text, hit in pieces))


@register.filter
def clock(seconds: float) -> str:
    """As a player shows it: 4:07, or 1:04:07."""
    return str(timedelta(seconds=int(seconds))).removeprefix("0:").removeprefix("0")


@register.filter
def at_time(url: str, seconds: float) -> str:
    return links.at_time(url, int(seconds))


@register.filter
def language(code: str) -> str:
    known: Mapping[str, Any] = LANG_INFO
    name = known.get("zh-hans" if code == "zh" else code, {}).get("name")
    return _(str(name)).removeprefix("Simplified ") if name else code.upper()


@register.filter
def audience_name(value: str) -> str:
    return str(Audience(value).label)
