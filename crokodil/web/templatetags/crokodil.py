import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django import template
from django.template.defaultfilters import date
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from crokodil.library.models import TagType

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def submission() -> str:
    """A hidden field by which a view can tell that it got the same form twice."""
    return format_html('<input type="hidden" name="submission" value="{}">', secrets.token_hex(8))


@register.filter
def when(moment: datetime) -> str:
    age = timezone.now() - moment
    if timedelta(0) <= age < timedelta(minutes=1):
        text = _("just now")
    elif timedelta(0) <= age < timedelta(days=7):
        text = _("%s ago") % timesince(moment, depth=1)
    else:
        text = date(moment, "DATE_FORMAT")
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(timespec="seconds"), text)


@register.filter
def at(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@register.filter
def tag_type(value: str) -> str:
    return str(TagType(value).label)
