import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from crokodil.exchange.entries import Folder, Link
from crokodil.exchange.formats import read_entries
from tests.exchange.helpers import bookmarks, folder, link


def links(content):
    return [entry for entry in read_entries(content) if isinstance(entry, Link)]


def one(body):
    [found] = links(bookmarks(body))
    return found.draft


@pytest.mark.parametrize("stamp", ["1515515697", "1515515697780", "1515515697780642"])
def test_dates_come_in_seconds_milliseconds_or_microseconds(stamp):
    assert (
        one(link("https://e.org", "", f'ADD_DATE="{stamp}"')).saved_at.isoformat()
        == "2018-01-09T16:34:57+00:00"
    )


@pytest.mark.parametrize("attributes", ["", 'ADD_DATE="0"', 'ADD_DATE="soon"', "ADD_DATE"])
def test_a_missing_date_stops_nothing(attributes):
    assert one(link("https://e.org", "", attributes)).saved_at is None


@pytest.mark.parametrize(
    ("tags", "labels"), [("test tag1,test_tag2", ["test tag1", "test_tag2"]), ("no_tag", [])]
)
def test_tags(tags, labels):
    assert [tag.label for tag in one(link("https://e.org", "", f'TAGS="{tags}"')).tags] == labels


def test_entities_are_decoded_in_titles_but_bare_ampersands_stay_in_addresses():
    draft = one(link("http://e.org/?a=1&region=x&copy=2", "Won&#39;t"))

    assert (draft.url, draft.title) == ("http://e.org/?a=1&region=x&copy=2", "Won't")


def test_descriptions_go_to_their_link_or_folder():
    inner = link("https://e.org/1") + "<DD>Line one<br>Line two\n" + link("https://e.org/2")
    content = bookmarks(f"<DT><H3>Comics</H3>\n<DD>Fun\n<DL><p>{inner}</DL><p>" + link("https://e.org/3"))

    described, *found = read_entries(content)

    assert described == Folder(("Comics",), "Fun")
    inside = (("Comics",),)
    assert [(f.draft.note, f.paths) for f in found] == [
        ("Line one\nLine two", inside),
        ("", inside),
        ("", ()),
    ]


@pytest.mark.parametrize(
    ("encoding", "meta"), [("cp1252", '<META CHARSET="windows-1252">'), ("utf-16", ""), ("utf-8-sig", "")]
)
def test_declared_encodings_are_read(encoding, meta):
    content = bookmarks(meta + link("https://e.org", "Kürbis")).decode().encode(encoding)

    assert links(content)[0].draft.title == "Kürbis"


def test_an_undeclared_encoding_is_named_instead_of_garbled():
    with pytest.raises(ValidationError, match="UTF-8"):
        read_entries(bookmarks(link("https://e.org", "Kürbis")).decode().encode("cp1252"))


def test_endless_nesting_is_refused():
    with pytest.raises(ValidationError, match="100 levels"):
        read_entries(bookmarks("<DT><H3>a</H3><DL>" * 100_000))


trees = st.recursive(
    st.none(), lambda inner: st.tuples(st.sampled_from("ABC"), st.booleans(), st.lists(inner))
)


@given(st.lists(trees))
def test_every_link_gets_the_path_of_its_folders(tree):
    expected = []

    def written(node, path):
        if node is None:
            expected.append((path,) if path else ())
            return link("https://e.org") + "<DD>A note\n"
        name, described, children = node
        text = folder(name, "".join(written(child, (*path, name)) for child in children))
        return text.replace("</H3>", "</H3>\n<DD>About it", int(described))

    content = bookmarks("".join(written(node, ()) for node in [*tree, None]))

    assert [found.paths for found in links(content)] == expected
