"""The admin site. Whatever is registered with it shows only the rows that `admin_rows` allows."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.contrib import admin
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.admin.options import BaseModelAdmin, get_content_type_for_model
from django.contrib.admin.widgets import ForeignKeyRawIdWidget
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from crokodil.core.editing import EditFormMixin
from crokodil.curation import moderation
from crokodil.privacy.admin_rows import SHARED, shown

_RECENT = 10


class _RawIdWidget(ForeignKeyRawIdWidget):
    def label_and_url_for_value(self, value: Any) -> tuple[str, str]:
        """Django would name the row of any id that is typed."""
        try:
            is_shown = shown(self.rel.model._default_manager.filter(pk=value)).exists()
        except (ValueError, ValidationError):
            is_shown = False
        return super().label_and_url_for_value(value) if is_shown else ("", "")


class _ScreenedRows(BaseModelAdmin):
    """Narrows the rows of a list or an inline, and those that its forms can choose."""

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return shown(super().get_queryset(request))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_foreignkey(db_field, request, **kwargs)
        if field and db_field.related_model in SHARED:
            if isinstance(field.widget, ForeignKeyRawIdWidget):
                field.widget = _RawIdWidget(field.widget.rel, field.widget.admin_site)
            field.queryset = shown(field.queryset)
        return field


class _Screened(_ScreenedRows, admin.ModelAdmin):
    """Comes before a model's own admin class, which therefore cannot show more."""

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        return type(form.__name__, (EditFormMixin, form), {}) if change else form

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        inlines = super().get_inlines(request, obj)
        return [type(inline.__name__, (_ScreenedRows, inline), {}) for inline in inlines]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Allow only the list's own filters. Any other could spell out a field that is not shown."""
        filters: Iterable[Any] = self.get_list_filter(request)
        names = (f[0] if isinstance(f, tuple | list) else getattr(f, "parameter_name", f) for f in filters)
        is_offered = any(lookup == name or lookup.startswith(f"{name}__") for name in names)
        return is_offered and super().lookup_allowed(lookup, value, request)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return _log(request, [obj], ADDITION, message)[0]

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return _log(request, [obj], CHANGE, message)[0]

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        return _log(request, queryset, DELETION, "")


def _log(request: HttpRequest, rows: Iterable[Model], action: int, message: Any) -> list[LogEntry]:
    """Record ids but no names: a name would outlast its being made private, or erased."""
    return LogEntry.objects.bulk_create(
        LogEntry(
            user_id=request.user.pk,
            content_type=get_content_type_for_model(row),
            object_id=str(row.pk),
            action_flag=action,
            change_message=json.dumps(message) if isinstance(message, list) else message,
        )
        for row in rows
    )


class _Deleting(admin.ModelAdmin):
    """Comes after a model's own admin class, in place of Django's way of deleting."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, Any, Any, Any]:
        """Name only what was chosen. Of what goes with it, count the rows that may be shown."""
        permissions = super().get_deleted_objects(objs, request)[2]
        collector: Any = moderation.cascade_of(objs)
        counts = {
            model._meta.verbose_name_plural: count
            for model, rows in collector.model_objs.items()
            if (count := shown(model._base_manager.filter(pk__in=[row.pk for row in rows])).count())
        }
        obstacles = sorted({str(row._meta.verbose_name_plural) for row in collector.protected})
        return list(map(str, objs)), counts, permissions, obstacles

    def delete_model(self, request: Any, obj: Model) -> None:
        moderation.delete(actor=request.user, rows=[obj])

    def delete_queryset(self, request: Any, queryset: QuerySet) -> None:
        moderation.delete(actor=request.user, rows=list(queryset))


class RecentAction(NamedTuple):
    entry: LogEntry
    row: Model | None
    """What it was done to, if that is still there and may be shown."""


class AdminSite(admin.AdminSite):
    site_header = site_title = "CROKODIL"
    index_template = "admin/home.html"

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        own = () if admin_class in (None, admin.ModelAdmin) else (admin_class,)
        name = own[0].__name__ if own else "ModelAdmin"
        super().register(model_or_iterable, type(name, (_Screened, *own, _Deleting), {}), **options)

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        entries = LogEntry.objects.filter(user=request.user.pk).select_related("content_type")[:_RECENT]
        recent = [RecentAction(entry, _subject(entry)) for entry in entries]
        return super().index(request, {"recent_actions": recent, **(extra_context or {})})


def _subject(entry: LogEntry) -> Model | None:
    model = entry.content_type.model_class() if entry.content_type else None
    if model is None or entry.is_deletion():
        return None
    return shown(model._base_manager.filter(pk=entry.object_id)).first()
