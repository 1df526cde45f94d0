import gzip
import json

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from crokodil.accounts.models import User
from crokodil.exchange import formats
from crokodil.library.activities import add_activity, mark_done, share_activity
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Audience, Post, TagType
from crokodil.library.paths import PathFinder, clean_path
from crokodil.library.posts import save_posts
from crokodil.library.tags import TypedTag
from crokodil.usage.models import Event
from tests.exchange.helpers import bookmarks, counts, export, folder, import_file, link
from tests.school import rolled_back

MIXED = bookmarks(
    folder("A", folder("Week 1", link("https://example.com", "One")))
    + folder("B", folder("Week 1", link("https://example.com/") + link("javascript:alert(1)")))
    + folder("L" * 120, link("https://e.org/2", "Two", 'PRIVATE="1"'))
)


def test_folders_become_activities_and_one_link_in_two_is_one_post(school):
    summary = import_file(school.dee, MIXED)

    assert counts(summary) == (2, 1, 1)
    assert "“javascript:”" in summary.remarks[0][1]
    assert [post["activities"] for post in export(school.dee)["posts"]] == [
        [["A", "Week 1"], ["B", "Week 1"]],
        [["L" * 120]],
    ]
    assert not Event.objects.exists()


def test_importing_again_changes_nothing(school):
    import_file(school.dee, MIXED)
    before = export(school.dee)

    assert counts(import_file(school.dee, MIXED, "everyone")) == (0, 3, 1)
    assert export(school.dee) == before


@pytest.mark.parametrize(
    ("chosen", "audiences"), [(None, ["private", "private"]), ("everyone", ["everyone", "private"])]
)
def test_imports_are_private_unless_chosen_and_a_private_mark_always_holds(school, chosen, audiences):
    import_file(school.dee, MIXED, chosen)

    assert [post["audience"] for post in export(school.dee)["posts"]] == audiences


def test_a_folder_named_like_a_groups_tree_stays_out_of_it(school):
    import_file(school.ana, bookmarks(folder("Team", folder("Project", link("https://e.org")))), "activity")

    assert Post.objects.visible_to(school.ana).count() == 1
    assert not Post.objects.visible_to(school.ben)


@pytest.mark.parametrize(
    ("audience", "filed", "merged"),
    [("everyone", False, False), ("activity", True, False), ("activity", False, True)],
)
def test_a_private_import_adds_its_note_only_to_a_post_that_nobody_else_sees(school, audience, filed, merged):
    post = school.post(school.ana, audience=audience, into=[school.project] if filed else [])

    summary = import_file(school.ana, bookmarks(link(post.url, "", 'TAGS="secret"') + "<DD>Secret"))

    post.refresh_from_db()
    assert (post.audience, "secret" in str(vars(post.search_entry)), not summary.remarks) == (
        audience,
        merged,
        merged,
    )


def test_a_private_import_puts_no_post_or_folder_where_others_see_it(school):
    post = school.post(school.ana)
    share_activity(
        user=school.ana, activity=add_activity(user=school.ana, name="Shared"), recipient=school.cy
    )

    import_file(school.ana, bookmarks(folder("Shared", link(post.url) + folder("Diagnosis", ""))))

    assert not Post.objects.visible_to(school.cy)
    assert [activity.name for activity in Activity.objects.visible_to(school.cy)] == ["Shared"]
    assert export(school.ana)["posts"][0]["activities"] == [["Shared (import 1)"]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_catalogue_file(school, pack):
    good = {
        "url": "https://e.org/1",
        "title": "Mitosis",
        "text": "Cells\u2028divide",
        "tags": ["person:Flemming"],
    }
    lines = [
        json.dumps({**good, "path": ["Biology", "Mitosis"]}, ensure_ascii=False),
        "",
        "{broken",
        '{"title": "x"}',
    ]

    summary = import_file(school.dee, pack("\r\n".join(lines).encode()))

    [post] = export(school.dee)["posts"]
    assert (post["text"], post["activities"]) == (good["text"], [["Biology"]])
    assert post["tags"] == [{"label": "Flemming", "type": "person"}]
    assert [what for what, _ in summary.remarks] == ["Line 3", "Line 4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Hello", "Those are: .*catalogue.*bookmarks"),
        (b"%PDF-1.7", "not in a format"),
        (bookmarks(""), "holds no links"),
        (gzip.compress(MIXED)[:-20], "cut short"),
        (b'{"format_version": 2, "posts": []}', "reads version 1"),
        (b'{"format_version": 1, "posts": [', "not valid JSON"),
        (b'{"posts": ' + b"[" * 100_000, "not valid JSON"),
        ('{"url": "https://e.org", "title": "Kürbis"}'.encode("cp1252"), "Line 1 is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, cause):
    with pytest.raises(ValidationError, match=cause):
        formats.read_entries(content)


def test_a_file_that_unpacks_past_the_limit_is_refused(settings):
    settings.IMPORT_LIMIT = 1 << 20

    with pytest.raises(ValidationError, match="larger than 1 MB"):
        formats.read_entries(gzip.compress(bytes(5 << 20)))


texts = st.text(max_size=12) | st.sampled_from(["About the <script> element", '5" disk', "a, b", "person:x"])
drafts = st.fixed_dictionaries(
    {
        "url": st.integers(1, 6).map("https://e.org/?n={}".format),
        "title": texts,
        "note": texts,
        "text": texts,
        "tags": st.lists(st.builds(TypedTag.of, texts, st.sampled_from(TagType.values)), max_size=3),
        "activities": st.lists(st.lists(texts, max_size=3).map(clean_path).filter(bool), max_size=2),
        "audience": st.sampled_from(Audience.values),
    }
)


def unordered(library):
    """The order of one post's filings means nothing."""
    return {
        **library,
        "posts": [{**post, "activities": sorted(post["activities"])} for post in library["posts"]],
    }


@settings(max_examples=30)
@given(library=st.lists(drafts, max_size=4))
def test_an_export_imported_into_another_account_is_the_same_library(school, library):
    with rolled_back():
        empty = add_activity(user=school.dee, name="Empty", description="But described")
        mark_done(user=school.dee, activity=empty, done=True)
        finder = PathFinder(school.dee, own_only=True)
        for fields in library:
            filed = [finder.find(path).pk for path in fields["activities"]]
            save_posts(owner=school.dee, drafts=[Draft.of(**{**fields, "activities": filed})])
        exported = export(school.dee)

        import_file(school.cy, json.dumps(exported).encode())

        assert unordered(export(school.cy)) == unordered(exported)


def test_importing_ones_own_export_makes_no_copy_of_a_groups_tree(school):
    school.post(school.ben, into=[school.project])
    before = export(school.ben)

    import_file(school.ben, json.dumps(before).encode())

    assert export(school.ben) == before


def test_an_export_can_be_imported_privately(school):
    school.publish()

    import_file(school.cy, json.dumps(export(school.dee)).encode(), "private")

    assert school.cy.posts.get().audience == "private"


def test_a_note_imported_for_teammates_stays_out_of_a_public_post(school):
    post = school.publish()

    import_file(school.dee, bookmarks(link(post.url) + "<DD>For the team"), "activity")

    assert Post.objects.get().note == ""


def test_an_admin_fills_the_catalogue(db, tmp_path):
    (tmp_path / "links.html").write_bytes(MIXED)

    call_command("import_library", tmp_path / "links.html", "--catalogue")
    call_command("add_starter_catalogue")

    assert User.objects.catalogue().posts.public().count() == 151


@pytest.mark.long
def test_a_hundred_megabytes_and_fifty_levels_are_accepted(school):
    icon = f'ICON="data:image/png;base64,{"A" * 2**20}"'
    content = "".join(link(f"https://e.org/{number}", attributes=icon) for number in range(101))
    for level in reversed(range(50)):
        content = folder(f"Level {level}", content)

    summary = import_file(school.dee, bookmarks(content))

    assert counts(summary) == (101, 0, 0)
    assert len(export(school.dee)["posts"][0]["activities"][0]) == 50
