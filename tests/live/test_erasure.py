"""A deleted account, on a real site with real files."""

import pytest

from benchmarks.live_site import live_site

MARK = "zqxjv"
LIFE = f"""
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from crokodil.curation.merging import merge_links
from crokodil.exchange.imports import queue_import
from crokodil.library import posts
from crokodil.library.activities import add_activity
from crokodil.library.groups import create_group
from crokodil.teaching.comments import add_comment
from tests.school import School

school, m = School(), {MARK!r}
user = school.user(m)
group = school.klass(user, school.ana)
school.befriend(user, school.ana)
own = add_activity(user=user, name=m, description=m)
create_group(user=user, name=m)
for audience in ("private", "activity", "everyone"):
    post = school.post(user, f"Lava {{m}}", url=f"https://e.org/{{m}}{{audience}}", note=m, text=m,
                       tags=f"lava, {{m}}", into=[own, group.root], audience=audience)
add_comment(author=school.tess, post=post, text=f"Well done, {{m}}")
posts.delete_post(school.post(user, m, tags=f"{{m}}gone"))
school.edit(school.post(user, tags=f"{{m}}dropped"), tags=[])
school.upload(user, f"{{m}}.txt", f"All about {{m}}".encode(), audience="everyone")
queue_import(owner=user, file=SimpleUploadedFile(f"{{m}}.txt", f"https://e.org/{{m}}imported".encode()))
school.post(school.ana, "Teammates lava", into=[group.root], audience="everyone")
also = school.post(user, f"Basalt {{m}}", url="https://e.org/both", audience="everyone")
school.post(school.cy, "Basalt", url=also.url, audience="everyone")
school.explore(school.ben, resource=post.resource_id)
twins = [school.post(user, url=f"https://e.org/{{m}}{{number}}").resource_id for number in (1, 2)]
merge_links(actor=school.tess, survivor=twins[0], duplicates=twins[1:])
school.rate(school.explore(school.ana, topic="lava"), {{f"Lava {{m}}": 5}}, more=False)
browser = school.browser(user, HTTP_HOST="localhost")
browser.get("/search/", {{"q": m, "in": group.root.pk}})
school.explore(user, topic=m)
LogEntry.objects.log_actions(school.tess.pk, [user], 2)
LogEntry.objects.log_actions(school.tess.pk, [post], 2)
"""
CLOSE = f"""
from django.test import Client
client = Client(HTTP_HOST="localhost")
client.force_login(User.objects.get(username={MARK!r}))
assert client.post("/settings/delete/", {{"proof": {MARK!r}}}).status_code == 302
"""
ROWS = """
from django.db import connection
with connection.cursor() as cursor:
    for table in connection.introspection.table_names():
        cursor.execute(f"SELECT * FROM {table}")
        print(table, cursor.fetchall())
"""


@pytest.mark.long
def test_none_of_a_deleted_accounts_text_is_left_in_the_database_the_index_files_or_snapshots(tmp_path):
    def run(code):
        return site.command("shell", "-v0", "--command", code).stdout

    def places():
        """Every byte of the data folder is read, SQLite's file among them."""
        tables = {line.partition(" ")[0] for line in run(ROWS).splitlines() if MARK in line.lower()}
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return tables | {path.parent.name for path in files if MARK.encode() in path.read_bytes().lower()}

    with live_site(tmp_path) as site:
        site.command("migrate")
        run(LIFE)
        site.command("catch_up")
        assert places() >= {
            "library_searchentry",
            "library_resource",
            "usage_event",
            "snapshots",
            "uploads",
            "imports",
        }

        run(CLOSE)
        site.command("catch_up")

        assert places() == set()
        assert "Teammates lava" in site.command("export_library", "--user=ana").stdout
