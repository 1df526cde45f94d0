"""Pages with tables. Asked for `?csv=NAME`, such a page answers with that table as a file."""

from collections.abc import Iterable, Mapping
from datetime import date
from html import escape
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify

from crokodil.teaching.dashboard.tables import Cell, Table, Value, text_of
from crokodil.web.http import Request

_NUMBER = ' class="number"'
_LONG = 16


def render_tables(
    request: Request, template: str, context: Mapping[str, Any], tables: Iterable[Table], *, about: object
) -> HttpResponse:
    by_name = {table.name: table for table in tables}
    if (name := request.GET.get("csv")) is None:
        named = {name.replace("-", "_"): table for name, table in by_name.items()}
        return render(request, template, {**context, "tables": named})
    if name not in by_name:
        raise Http404
    response = HttpResponse(by_name[name].csv(), content_type="text/csv; charset=utf-8")
    filename = slugify(f"{str(about)[:60]} {name}")
    response["Content-Disposition"] = f'attachment; filename="{filename}.csv"'
    return response


def markup(table: Table) -> SafeString:
    """A template would take ten times as long over the cells of a large class."""
    first = table.rows[0]
    head = "".join(
        f'<th scope="col"{_NUMBER if _is_number(value) else ""}>{_content(heading)}</th>'
        for heading, value in zip(table.columns, first, strict=True)
    )
    labels = [f' data-label="{escape(text_of(name))}"' * table.is_wordy for name in table.columns[1:]]
    body = "".join(
        f'<tr><th scope="row"{_look(about)}>{_content(about)}</th>'
        + "".join(
            f"<td{_look(value)}{label}>{_content(value)}</td>"
            for value, label in zip(rest, labels, strict=True)
        )
        + "</tr>"
        for about, *rest in table.rows
    )
    return mark_safe(f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>")


def _is_number(value: Value) -> bool:
    return isinstance(value, int | float) or (isinstance(value, Cell) and value.shade is not None)


def _look(value: Value) -> str:
    if isinstance(value, Cell) and value.shade is not None:
        return f' class="shade-{value.shade}"'
    if isinstance(value, date):
        return ' class="date"'
    return _NUMBER if _is_number(value) else ' class="long"' if len(text_of(value)) > _LONG else ""


def _content(value: Value) -> str:
    text = escape(text_of(value))
    if not isinstance(value, Cell):
        return text
    if value.percent is not None:
        bar = f'<meter max="100" value="{value.percent}" aria-hidden="true"></meter>'
        return f'<span class="bar-cell">{bar}{text}</span>'
    return f'<a href="{escape(value.url)}">{text}</a>' if value.url else text
