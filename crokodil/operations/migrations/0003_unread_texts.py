"""Record which stored texts are cut or empty, and which waiting links were saved by hand."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Length
from django.utils import timezone

from crokodil.library.links import is_placeholder, site_of

CUT_AT = 1_000_000
EMPTY = [{"kind": "empty", "count": 0, "total": 0}]


def note_gaps(apps: Any, editor: Any) -> None:
    """What was cut is read again, and so is a PDF without text, to tell whether it is a scan."""
    posts, texts = apps.get_model("library.Post").objects, apps.get_model("library.PostText").objects
    uploads = apps.get_model("enrichment.Upload").objects.filter(error="", due_at=None)
    fetches = apps.get_model("enrichment.Fetch").objects.filter(is_read=True)
    for jobs, origin in ((uploads, "file"), (fetches, "page")):
        read = texts.filter(origin=origin)
        jobs.exclude(Exists(read.filter(post=OuterRef("post")))).update(gaps=EMPTY)
        # The spaces at the cut were left out.
        cut = read.annotate(length=Length("text")).filter(length__gte=CUT_AT - 2)
        for post, length in list(cut.values_list("post", "length")):
            gaps = [{"kind": "characters", "count": length, "total": 0}]
            jobs.model.objects.filter(post=post).update(gaps=gaps)
    again = Q(gaps__0__kind="characters") | Q(gaps__0__kind="empty", post__found_kind="pdf")
    uploads.filter(again).update(due_at=timezone.now(), attempts=0, resends=0, claimed=False)
    posts.filter(pk__in=fetches.filter(again).values("post")).update(unread=True)


def note_saved_by_hand(apps: Any, editor: Any) -> None:
    """An import records no events, so a post that has one for its saving was saved by hand."""
    fetches = apps.get_model("enrichment.Fetch").objects
    saves = apps.get_model("usage.Event").objects.filter(action="save", post=OuterRef("pk"))
    waiting = (
        Q(fetch=None, unread=True)
        | Q(fetch__isnull=False, fetch__checked_at=None)
        | Q(fetch__is_read=False, fetch__failures__gt=0)
    )
    for pk, url in list(
        apps.get_model("library.Post").objects.filter(waiting, Exists(saves)).values_list("pk", "url")
    ):
        if site_of(url) and not is_placeholder(url):
            fetches.update_or_create(pk=pk, defaults={"cause": "saved", "host": site_of(url)})


class Migration(migrations.Migration):
    dependencies = [("operations", "0002_unwrap_links"), ("enrichment", "0003_restraint_and_gaps")]

    operations = [
        migrations.RunPython(note_saved_by_hand, migrations.RunPython.noop),
        migrations.RunPython(note_gaps, migrations.RunPython.noop),
    ]
