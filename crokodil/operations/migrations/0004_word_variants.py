"""Index again the posts whose search terms have changed: those with Arabic, with kana or with a code."""

import re
from typing import Any

from django.db import migrations

from crokodil.library.search.variants import code_parts
from crokodil.operations.rekeying import derived

ARABIC_OR_KANA = re.compile("[\u0600-\u06ff\u3040-\u30ff]")
WITH_A_DIGIT = re.compile(r"(?<![^ ])[a-z]*[0-9][^ ]*")


def has_changed(terms: str) -> bool:
    return bool(ARABIC_OR_KANA.search(terms)) or any(map(code_parts, WITH_A_DIGIT.findall(terms)))


def index_again(apps: Any, editor: Any) -> None:
    entries = apps.get_model("library.SearchEntry").objects.values_list(
        "pk", "title", "tags", "notes", "body"
    )
    changed = [pk for pk, *fields in entries.iterator(chunk_size=100) if any(map(has_changed, fields))]
    for pk in changed:
        derived.index(apps, apps.get_model("library.Post").objects.get(pk=pk))


class Migration(migrations.Migration):
    dependencies = [("operations", "0003_unread_texts"), ("library", "0010_title_index")]

    operations = [migrations.RunPython(index_again, migrations.RunPython.noop)]
