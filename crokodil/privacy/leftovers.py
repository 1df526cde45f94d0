"""Addresses, tags and search terms that no post has any more."""

from django.db import connection, models, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from crokodil.core.turns import in_turns
from crokodil.curation.models import HeldArticle
from crokodil.knowledge.models import Removal
from crokodil.library.models import Resource, Tag
from crokodil.recommendations.models import Dismissal, Exploration, RoundItem
from crokodil.teaching.models import Goal
from crokodil.usage.models import Event

_MEANINGLESS_WITHOUT_A_POST = (Dismissal, Event, Exploration, Goal, Removal, Resource)
_AT_ONCE = 500


def remove_unused() -> None:
    for model in (Resource, Tag, Resource):  # Again, for those that had been merged into the first.
        ids = list(_unused(model).values_list("pk", flat=True))
        for some in in_turns(ids, _AT_ONCE):
            with transaction.atomic():
                _wait_for_writers(model)
                _unused(model).filter(id__among=some).delete()
    purge_search_index()


def purge_search_index() -> None:
    """SQLite's only notes a deletion, and keeps the terms."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO library_searchindex (library_searchindex) VALUES ('optimize')")


def _unused(model: type[Resource | Tag]) -> QuerySet:
    """A round's Wikipedia article needs no post, and what a teacher or an admin has ruled on stays."""
    rows: QuerySet = Resource.objects.filter(merged_into=None) if model is Resource else Tag.objects.all()
    for relation in model._meta.get_fields(include_hidden=True):
        if (
            isinstance(relation, models.ManyToOneRel)
            and relation.related_model not in _MEANINGLESS_WITHOUT_A_POST
        ):
            users = relation.field.model._default_manager.filter(**{relation.field.name: OuterRef("pk")})
            if relation.related_model is RoundItem:
                users = users.filter(Q(article__isnull=False) | Q(pk__in=HeldArticle.objects.values("item")))
            rows = rows.exclude(Exists(users))
    return rows


def _wait_for_writers(model: type[Resource | Tag]) -> None:
    """One who has found the row may not have committed its post yet."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {model._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")
