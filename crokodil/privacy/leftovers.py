"""What an erased person's posts leave behind: addresses, tags and search terms."""

from collections.abc import Collection

from django.db import connection, models, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from crokodil.core.turns import in_turns
from crokodil.curation.models import Deed, HeldArticle
from crokodil.knowledge.models import Removal
from crokodil.library.identities import FORGOTTEN
from crokodil.library.models import Resource, Tag
from crokodil.recommendations.models import Dismissal, Exploration, RoundItem
from crokodil.teaching.models import Goal
from crokodil.usage.models import Event

_NEED_NO_ADDRESS = (Dismissal, Event, Exploration, Goal, Removal)
_AT_ONCE = 500


def forget(*, resources: Collection[int], tags: Collection[int]) -> None:
    """Remove those of an erased person's links and tags that nobody else has saved.

    A link that others have rated, opened or dismissed keeps its row for them, but loses its address.
    """
    for some in in_turns(list(resources), _AT_ONCE):
        with transaction.atomic():
            _wait_for_writers(Resource)
            ids = list(
                _unused(Resource, but_by=_NEED_NO_ADDRESS).filter(id__among=some).values_list("pk", flat=True)
            )
            Resource.objects.filter(merged_into__id__among=ids).update(merged_into=None, key=FORGOTTEN)
            Resource.objects.filter(id__among=ids).update(key=FORGOTTEN)
    _delete(Tag, tags)


def remove_unused() -> None:
    """Remove the links and tags to which nothing at all refers, not even the log.

    Nothing says whose they were, so some may be from posts that the erased person changed or deleted.
    """
    for model, column in ((Resource, "resources"), (Tag, "tags")):
        logged = {pk for ids in Deed.objects.values_list(column, flat=True) for pk in ids}
        _delete(model, set(_unused(model).values_list("pk", flat=True)) - logged)
    purge_search_index()


def purge_search_index() -> None:
    """SQLite's only notes a deletion, and keeps the terms."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO library_searchindex (library_searchindex) VALUES ('optimize')")


def _delete(model: type[Resource | Tag], ids: Collection[int]) -> None:
    for some in in_turns(list(ids), _AT_ONCE):
        with transaction.atomic():
            _wait_for_writers(model)
            _unused(model).filter(id__among=some).delete()


def _unused(model: type[Resource | Tag], but_by: Collection[type[models.Model]] = ()) -> QuerySet:
    """Find the rows to which no others refer, apart from those of some models and from merged links."""
    rows: QuerySet = Resource.objects.filter(merged_into=None) if model is Resource else Tag.objects.all()
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.related_model not in (*but_by, Resource):
            users = relation.field.model._default_manager.filter(**{relation.field.name: OuterRef("pk")})
            if (
                but_by and relation.related_model is RoundItem
            ):  # Only a Wikipedia article's needs the address.
                users = users.filter(Q(article__isnull=False) | Q(pk__in=HeldArticle.objects.values("item")))
            rows = rows.exclude(Exists(users))
    return rows


def _wait_for_writers(model: type[Resource | Tag]) -> None:
    """One who has found the row may not have committed its post yet."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {model._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")
