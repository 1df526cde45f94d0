import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from crokodil.library import links
from crokodil.library.links import clean_url, find_link, kind_of, match_key, readable


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("https://example.com", "https://example.com/"),
        ("http://www.Example.com:80/a/../b", "https://example.com/b/"),
        ("https://e.org/a?id=1", "https://e.org/a?id=1&utm_source=x&fbclid=y"),
        ("https://e.org/a?x=1&y=2", "https://e.org/a?y=2&x=1#section"),
        ("https://e.org/a", "https://e.org/a#xtor=RSS-149"),
        ("https://bücher.example/ä", "https://xn--bcher-kva.example/%C3%A4"),
    ],
)
def test_spellings_of_one_page_match(first, second):
    assert match_key(first) == match_key(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("https://e.org/a?id=1", "https://e.org/a?id=2"),
        ("https://youtube.com/watch?v=a", "https://youtube.com/watch?v=A"),
        ("https://e.org/Mercury", "https://e.org/mercury"),
        ("https://e.org/#/lesson/1", "https://e.org/#/lesson/2"),
        ("https://e.org:8080/", "https://e.org/"),
    ],
)
def test_different_pages_do_not(first, second):
    assert match_key(first) != match_key(second)


def test_stored_keys_stay_valid():
    """If this has to change, a migration must change the stored keys with it."""
    assert match_key("https://u:p@www.E.org/a b/?z=1&utm_id=2&a=%7e#!x") == "e.org/a%20b?a=~&z=1#!x"


@pytest.mark.parametrize("scheme", ["javascript", "data", "file", "ftp"])
@pytest.mark.parametrize("spell", [str, str.upper, lambda s: f" {s[:2]}\t{s[2:]}"])
def test_other_schemes_are_refused_by_name(scheme, spell):
    with pytest.raises(ValidationError, match=f"“{scheme}:”"):
        clean_url(f"{spell(scheme)}://e.org/%0Aalert(1)")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "not a link",
        "https://",
        "http://[",
        "http://a b.org",
        "//e.org",
        "https://https://e.org",
        "http://e.org:x",
        r"http://a\@b.org",
    ],
)
def test_what_is_no_address_is_refused(text):
    with pytest.raises(ValidationError):
        clean_url(text)


def test_an_address_is_kept_as_given():
    assert clean_url(" HTTP://E.org/a?utm_source=x#b\n") == "HTTP://E.org/a?utm_source=x#b"
    assert clean_url("https://sam:secret@e.org/a@b") == "https://e.org/a@b"
    assert clean_url("e.org:8080/a") == "https://e.org:8080/a"


@settings(max_examples=500)
@given(
    st.sampled_from(["", "http://", "https://e.org/"]), st.text() | st.text("a.:/@[]%#?&=\\ 0é-", max_size=12)
)
def test_whatever_is_accepted_is_a_web_address_that_can_be_stored_and_shown(start, rest):
    try:
        url = clean_url(start + rest)
    except ValidationError:
        return
    assert url.lower().startswith(("http://", "https://"))
    assert clean_url(url) == url
    assert "\0" not in match_key(url)
    assert readable(url)
    assert kind_of(url)


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        ("Look https://e.org/a", "https://e.org/a"),
        ("www.e.org", "www.e.org"),
        ("See (https://e.org/a).", "https://e.org/a"),
        ("At https://e.org/A_(b).", "https://e.org/A_(b)"),
        ("[https://e.org/a](https://e.org/a)", "https://e.org/a"),
        ("https://e.org/a,https://e.org/b", "https://e.org/a"),
        ("node.js", None),
        ("cell wall", None),
    ],
)
def test_a_link_is_told_from_a_search(typed, link):
    assert find_link(typed) == link


@given(st.from_regex(links._PLAIN, fullmatch=True))
def test_a_plain_address_has_the_key_that_normalising_would_give(url):
    assert match_key(url) == match_key(url.replace("http", "HTTP", 1))


@pytest.mark.parametrize("before", ["\x01", "\x1b \x06", "\x01\xa0"])
def test_control_characters_do_not_hide_a_scheme(before):
    assert clean_url(f"{before}https://e.org/a") == "https://e.org/a"
    with pytest.raises(ValidationError, match="“javascript:”"):
        clean_url(f"{before}javascript://e.org/%0Aalert(1)")


def test_the_scheme_that_is_added_counts_towards_the_length():
    assert len(clean_url("e.org/".ljust(links.MAX_URL - 8, "a"))) == links.MAX_URL
    with pytest.raises(ValidationError, match="longer than"):
        clean_url("e.org/".ljust(links.MAX_URL - 7, "a"))


def test_what_stands_in_for_a_title_can_be_stored():
    assert readable("https://e.org/a%00b") == "e.org/ab"
