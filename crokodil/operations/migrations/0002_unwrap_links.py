"""Take their savers out of the stored links, which were kept with their wrappers and personal fields."""

from collections.abc import Callable
from typing import Any

from django.db import migrations
from django.db.models import Q

from crokodil.library import links, wrappers
from crokodil.library.changes import excerpt_of
from crokodil.operations.rekeying import derived, rekey

WRITTEN = {
    "library.Post": ["title", "note"],
    "library.Activity": ["description"],
    "library.Hiding": ["reason"],
    "teaching.Comment": ["text"],
    "teaching.Goal": ["statement"],
    "curation.Report": ["details", "url", "title", "note", "text"],
    "usage.Event": ["text"],
    "recommendations.Exploration": ["topic"],
}
WRITTEN_IN_JSON = {"exchange.Import": ["preview", "summary"], "exchange.ImportStep": ["before"]}


def unwrap(apps: Any, editor: Any) -> None:
    reworded: set[int] = set()
    for label, fields in WRITTEN.items():
        for field in fields:
            rows = apps.get_model(label).objects.filter(
                Q(**{f"{field}__contains": "/"}) | Q(**{f"{field}__contains": "?"})
            )
            changed = rewrite(rows, field, links.with_anonymous_links)
            reworded.update(changed if label == "library.Post" else ())
    for label, fields in WRITTEN_IN_JSON.items():
        for field in fields:
            rewrite(apps.get_model(label).objects.all(), field, within_json)
    given = apps.get_model("library.PostText").objects.filter(origin="given")
    for pk in rewrite(given, "text", links.with_unwrapped_links):
        text = given.get(pk=pk)
        apps.get_model("library.Post").objects.filter(pk=text.post_id).update(excerpt=excerpt_of(text.text))
        reworded.add(text.post_id)
    derived.refresh(apps, reworded)
    rekey(apps, concerns=lambda url: wrappers.anonymous(url) != url, readdress=links.mended_url)


def rewrite(rows: Any, field: str, clean: Callable[[Any], Any]) -> list[int]:
    """Return the rows that this changed."""
    stored = rows.values_list("pk", field)
    ids = [pk for pk, value in stored.iterator(chunk_size=100) if clean(value) != value]
    for pk in ids:
        rows.filter(pk=pk).update(**{field: clean(stored.get(pk=pk)[1])})
    return ids


def within_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: within_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(within_json, value))
    return links.with_anonymous_links(value) if isinstance(value, str) else value


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0009_lasting_stand_ins"),
        ("curation", "0003_job_leases"),
        ("enrichment", "0003_restraint_and_gaps"),
        ("exchange", "0002_job_leases"),
        ("feeds", "0002_job_leases"),
        ("knowledge", "0002_job_leases"),
        ("library", "0009_narrowed_wording"),
        ("lms", "0004_withdraw_site_statements"),
        ("operations", "0001_initial"),
        ("recommendations", "0006_job_leases"),
        ("teaching", "0003_unsent_searches"),
        ("usage", "0004_withdrawn_searches"),
    ]

    operations = [migrations.RunPython(unwrap, migrations.RunPython.noop)]
