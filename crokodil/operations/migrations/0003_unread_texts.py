"""Record which stored texts are cut or empty, and which waiting links were saved by hand."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Length
from django.utils import timezone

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
    saves = apps.get_model("usage.Event").objects.filter(action="save", post=OuterRef("post"))
    waiting = Q(checked_at=None) | Q(is_read=False, failures__gt=0)
    apps.get_model("enrichment.Fetch").objects.filter(waiting, Exists(saves)).update(cause="saved")


class Migration(migrations.Migration):
    dependencies = [("operations", "0002_unwrap_links"), ("enrichment", "0003_restraint_and_gaps")]

    operations = [
        migrations.RunPython(note_saved_by_hand, migrations.RunPython.noop),
        migrations.RunPython(note_gaps, migrations.RunPython.noop),
    ]
