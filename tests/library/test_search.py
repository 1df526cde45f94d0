"""These run on SQLite and on PostgreSQL, and so hold both to the same behaviour."""

import pytest
from django.core.exceptions import ValidationError
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from crokodil.library import listings, posts
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.models import Post
from crokodil.library.search import indexes, results
from crokodil.library.search.snippets import Highlighter
from crokodil.library.search.syntax import parse
from crokodil.library.search.terms import WORD, terms_in, words_in
from tests.school import rolled_back
from tests.timing import quickly

LIBRARY = {
    "Почта": {},
    "Gödel": {"url": "https://plato.stanford.edu/entries/goedel", "tags": "person:Kurt Gödel, Logik"},
    "Łódź": {"tags": "location:Łódź, Ökonomie, 🌋"},
    "C++ in a week": {"tags": "c++"},
    "C in a week": {"tags": "c", "url": "https://e.org/book.pdf"},
    "The cell wall": {"tags": "plant biology", "note": "Running notes on organization"},
    "Wall cell": {"url": "https://notstanford.edu/prisons"},
    "光合作用的过程": {},
    "प्रकाश संश्लेषण": {},
    "Volcanoes": {"text": "Magma rises. " * 20_000 + "It ends as pumice stone."},
}


@pytest.fixture(autouse=True, params=["small", "large"])
def _site(request, monkeypatch):
    """A large site is read with other queries."""
    if request.param == "large":
        monkeypatch.setattr(indexes, "_FEW", 0)


@pytest.fixture
def library(school):
    for title, fields in LIBRARY.items():
        school.post(school.ana, title, **fields)


@pytest.mark.usefixtures("library")
def test_what_each_search_finds(school):
    wall, cell = "The cell wall", "Wall cell"
    expected = {
        "почта": ["Почта"],
        "GODEL": ["Gödel"],
        "lodz": ["Łódź"],
        '"c++ (': ["C++ in a week"],
        "c week": ["C in a week"],
        "cells walls": [wall, cell],
        "what is a cell": [wall, cell],
        "runs": [wall],
        '"cell wall"': [wall],
        "“wall cell”": [cell],
        '"wall plant"': [],  # A phrase does not run from the title into a tag.
        '"pumice stone"': ["Volcanoes"],
        '"stone pumice"': [],
        "cell -plant": [cell],
        'cell -"cell wall"': [cell],
        "wall -#plant-biology": [cell],
        "godel OR lodz": ["Gödel", "Łódź"],
        "#okonomie": ["Łódź"],
        '#"Plant Biology"': [wall],
        "#biology": [],
        "#c": ["C in a week"],
        "#c++": ["C++ in a week"],
        "#🌋": ["Łódź"],
        "person:godel": ["Gödel"],
        "Person:Kurt Gödel": ["Gödel"],
        'person:"kurt godel"': ["Gödel"],
        "location:godel": [],
        "site:stanford.edu": ["Gödel"],
        "site:https://www.plato.stanford.edu/x": ["Gödel"],
        "https://plato.stanford.edu/entries/goedel": ["Gödel"],
        "is:pdf": ["C in a week"],
        "wall is:untagged": [cell],
        "wall by:ana": [wall, cell],
        "wall by:ben": [],
        "wall by:ben OR by:ana": [wall, cell],
        "week is:page": ["C++ in a week"],
        "合作": ["光合作用的过程"],
        "作合": [],
        "संश्लेषण": ["प्रकाश संश्लेषण"],
        "%": [],
        # The last word is completed only when it finds nothing as it is.
        "volc": ["Volcanoes"],
        "runni": [wall],
        "organizati": [wall],
        "#pla": [wall],
        "volc magma": [],
        '"volc"': [],
        '"pumice st': ["Volcanoes"],
        "is:nothing": [],
        "godel or lodz": ["Gödel", "Łódź"],
    }

    assert {typed: sorted(school.found(school.ana, typed)) for typed in expected} == expected
    assert len(school.found(school.ana, "-cell -week")) == len(LIBRARY) - 4


@pytest.mark.usefixtures("library")
@settings(max_examples=60, phases=[Phase.generate])
@given(
    st.lists(
        st.text(max_size=5)
        | st.sampled_from(
            [*"\"'\\-#*:^~()&|!% _", " OR ", " NOT ", "site:", "is:", "by:", "person:", "cell"]
        ),
        max_size=12,
    ).map("".join)
)
def test_nothing_that_is_typed_is_an_error(school, typed):
    page = school.browser(school.ana).get("/library/", {"q": typed.replace("\0", "")})

    if "OR cannot join" in page.text:
        return
    assert page.status_code == 200
    assert {post.title for post in page.context["page"]} <= LIBRARY.keys()


def test_a_search_that_is_too_long_is_refused():
    with pytest.raises(ValidationError, match="300 characters"):
        parse("a" * 301)


def test_the_longest_searches_work(school):
    school.post(school.ana, "a b")

    for typed in ("b " * 150, "b OR " * 60, "-x " * 99 + "b"):
        assert school.found(school.ana, typed) == ["a b"]


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_split_as_all_other_text_is(text):
    assert words_in(text) == WORD.findall(text.lower())


@settings(max_examples=25, phases=[Phase.generate])
@given(
    st.text(min_size=1, max_size=30).filter(lambda text: terms_in(text) and not set(text) & set('"“”„«»\0'))
)
def test_a_post_is_found_by_its_own_title_as_a_phrase(school, title):
    with rolled_back():
        post = school.post(school.ana, title)

        assert school.found(school.ana, f'"{title}"') == [post.title]


def test_where_a_word_is_decides_the_order(school):
    places = {
        "Lava": {},
        "Lava and what it leaves behind": {},
        "Tagged": {"tags": "lava"},
        "About it": {"text": "Lava flows. Lava cools. Lava is rock."},
        "Noted": {"note": "Has a part on lava"},
        "In passing": {"text": "Ash, ash, and some lava."},
    }
    for title, fields in places.items():
        school.post(school.ana, title, **fields)

    assert school.found(school.ana, "lava") == list(places)


def test_hidden_posts_are_not_found_and_change_no_order(school):
    for title in ("Lava lava ash", "Ash ash lava", "Lava"):
        school.post(school.ben, title, into=[school.project])
    before = [school.found(school.ana, typed) for typed in ("lava OR ash", "lav")]

    for title in ["Lava"] * 5 + ["Lav"]:
        school.post(school.ben, title, into=[school.project], audience="private")

    assert [school.found(school.ana, typed) for typed in ("lava OR ash", "lav")] == before
    assert len(before[1]) == 3
    assert school.found(school.ben, "lav") == ["Lav"]


def test_the_index_follows_edits_and_deletions(school):
    post = school.post(school.ana, "Basalt", tags="rock", text="Columns")
    posts.edit_post(post, Draft.of(post.url, title="Granite"))
    assert [school.found(school.ana, word) for word in ("basalt", "#rock", "granite", "columns")] == [
        [],
        [],
        ["Granite"],
        ["Granite"],
    ]

    posts.edit_post(post, Draft.of(post.url, title="Granite"), keep_text=False)
    assert not school.found(school.ana, "columns")
    post.delete()
    assert not school.found(school.ana, "granite")


def test_past_the_window_the_best_come_first_and_none_is_lost(school, monkeypatch):
    for module in (listings, results):
        monkeypatch.setattr(module, "WINDOW", 3)
    school.post(school.ana, "Lava")
    for number in range(8):
        school.post(school.ana, f"Note {number}", note="lava")

    found = school.found(school.ana, "lava")

    assert found == ["Lava", *(f"Note {number}" for number in reversed(range(8)))]


@pytest.mark.parametrize("typed", ["lava flow", "Lava Flow?", '"lava flow"', "lava flow -ash #rock"])
def test_an_exact_title_is_first_however_old_it_is(school, monkeypatch, typed):
    for module in (listings, results):
        monkeypatch.setattr(module, "WINDOW", 3)
    school.post(school.ben, "Lava flow", tags="rock", audience="private")
    later = [f"Lava flow {number}" for number in range(8)]
    for title in ("Lava flow", "Lava flows"):
        school.post(school.ana, title, tags="rock")
    for title in later:
        school.post(school.ana, title, tags="rock, lava flow", note="lava flow")

    found = school.found(school.ana, typed)

    assert (found[:2], sorted(found[2:])) == (["Lava flow", "Lava flows"], later)


def test_an_exact_title_must_meet_the_rest_of_the_search(school):
    school.post(school.ana, "Lava", note="ash")
    school.post(school.ana, "Lava lakes", tags="rock")

    assert school.found(school.ana, "lava -ash") == school.found(school.ana, "lava #rock") == ["Lava lakes"]


def test_a_text_with_more_words_than_an_index_row_holds_is_saved(school):
    words = " ".join(f"ж{number:x}ж" for number in range(100_000))

    school.post(school.ana, "Codes", text=words, note=words[:50_000])

    assert school.found(school.ana, "ж4fffж") == ["Codes"]


def shown(pieces):
    return "".join(f"[{text}]" if is_hit else text for text, is_hit in pieces)


@pytest.mark.parametrize(
    ("typed", "title", "marked"),
    [
        ("godel strasse", "Die Straße… zu Gödel", "Die [Straße]… zu [Gödel]"),
        ('"cell wall" cell', "Cell walls of a cell", "[Cell][ walls] of a [cell]"),
        ("合作", "光合作用", "光[合作]用"),
        ("the cell -wall", "The excellent cell wall", "The excellent [cell] wall"),
    ],
)
def test_what_was_searched_for_is_marked_as_it_is_spelt(typed, title, marked):
    assert shown(Highlighter(parse(typed)).marked(title)) == marked


def test_a_snippet_is_the_passage_with_most_of_the_words(school):
    filler = "Nothing of interest here. " * 200
    post = school.post(school.ana, text=f"Lava. {filler} When lava cools it cracks. {filler} Cools.")

    [snippet] = Highlighter(parse("lava cooling")).snippets([post]).values()

    assert "When [lava] [cools] it cracks." in shown(snippet.pieces)
    assert str(snippet).startswith("…")
    assert len(str(snippet)) < 240


def test_a_long_list_of_all_that_one_sees_is_in_order_of_saving(school):
    made = [
        school.post(school.ana, audience="everyone"),
        school.publish(),
        school.post(school.ben, into=[school.project]),
        school.post(school.ana, audience="private"),
        school.post(school.cy, audience="friends"),
        school.post(school.ben, into=[school.project], audience="everyone"),
    ]
    school.post(school.ben, into=[school.project], audience="private")

    for window in (2, 100):
        listing = listings.newest(Post.objects.all(), seen_by=school.ana, window=window)
        assert listing.posts(school.ana, 0, 10) == made[::-1]
        assert listing.posts(school.ana, 3, 5) == made[::-1][3:5]


def test_people_are_found_by_any_spelling_of_a_part_of_their_name(school):
    school.ben.name = "Émile Zola"
    school.ben.save()
    school.post(school.ben, "His", into=[school.project])
    school.publish("Hers")

    assert [school.found(school.ana, f"by:{name}") for name in ("ÉMILE", "zola", "dee")] == [
        ["His"],
        ["His"],
        ["Hers"],
    ]
    with pytest.raises(ValidationError, match="OR cannot join “by:dee”"):
        parse("lava OR by:dee")


def test_a_filing_that_the_viewer_cannot_see_does_not_count(school):
    school.publish("Public", into=[add_activity(user=school.dee, name="Secret")])

    assert (school.found(school.ana, "is:unfiled"), school.found(school.dee, "is:unfiled")) == (
        ["Public"],
        [],
    )


def test_a_post_that_is_withdrawn_while_a_list_is_made_is_not_shown(school):
    post = school.publish("Lava")
    listing = results.search(school.ana, Post.objects.all(), "lava").listing
    assert listing.posts(school.ana, 0, 10) == [post]

    school.edit(post, audience="private")

    assert listing.posts(school.ana, 0, 10) == []


def test_while_typing_longer_words_follow_the_word_itself(school):
    for title in ("A long title about git", "GitHub"):
        school.post(school.ana, title)

    page = school.browser(school.ana).get("/library/", {"q": "git"}).context["page"]

    assert [post.title for post in page] == ["A long title about git", "GitHub"]
    assert school.found(school.ana, "git") == ["A long title about git"]


@pytest.mark.parametrize("letter", ["细", "\ufdfa"])
def test_a_word_that_is_asked_for_many_times_is_marked_once(letter):
    query = parse(letter * 300)
    Highlighter(parse(letter)).marked(letter)  # Which loads the dictionaries.

    with quickly():
        assert Highlighter(query).marked(letter * 3000)[0][1]
