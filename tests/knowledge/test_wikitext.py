import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.knowledge.building import Wiki, signs
from recommender.knowledge.building.wikitext import Wikitext

parse = Wikitext(Wiki()).parse
MARKUP = [
    "{{",
    "}}",
    "[[",
    "]]",
    "\n{|",
    "\n|}",
    "|",
    "<ref>",
    "</ref>",
    "<!--",
    "-->",
    "[//",
    "'''",
    "<",
    "(",
]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("'''A''' [[b|c]] [[d]]s &amp; <small>e</small>", "A c ds & e"),
        ("a{{x|{{y|1}}|\n|}}b", "ab"),
        ("a\n{| class=x\n|-\n| {{y}}\n{|\n| z\n|}\n|}\nb", "a\nb"),
        ("a<ref name=x/>b<REF>[[c]]</ref>d<!-- }} -->e<math>{{</math>f", "abdef"),
        ("[[File:x.png|thumb|A [[cat]].]]a[[de:X]][[Category:Y]]", "a"),
        (
            "[https://x.test a site] and [[wikt:go|going]] and [[Alien: Covenant]]",
            "a site and going and Alien: Covenant",
        ),
        ("== Head ==\n* item\n__NOTOC__", "Head\nitem"),
        ("a {{ b <ref> c", "a  b  c"),
    ],
)
def test_only_the_prose_is_left(source, text):
    assert parse(source).text == text


def test_links_count_wherever_a_reader_sees_them():
    page = parse(
        "{{Infobox_Star|in=[[milky_Way#Arms|''our'' galaxy]]}}[[File:x.png|A [[cat]]]] [[dog]]s [[#Top]]"
        "<ref>[[Nature]]</ref> [[:Category:Shown]] [[category:sun-like stars|key]] [[fr:Soleil]]"
    )

    assert page.links == [("Milky Way", "our galaxy"), ("Cat", "cat"), ("Dog", "dogs")]
    assert (page.categories, page.templates) == (["Sun-like stars"], ["infobox star"])


def test_local_namespaces_are_understood():
    wiki = Wiki(language="de", namespaces={6: "Datei", 14: "Kategorie"})

    page = Wikitext(wiki).parse("[[Datei:x.png|mini|Bild]]Die [[Zelle]]n.[[Kategorie:Biologie]]")

    assert (page.text, page.links, page.categories) == ("Die Zellen.", [("Zelle", "Zellen")], ["Biologie"])


def test_the_summary_is_the_first_sentences_without_brackets():
    source = (
        ":''See elsewhere.''\nA caption\n'''Lewis''' ({{IPA|x}}; 1898 (or so)) wrote. He was known as"
        " C. S. Lewis to all those who read him in St. Louis. More follows.\nAnd more."
    )

    assert (
        parse(source).summary
        == "Lewis wrote. He was known as C. S. Lewis to all those who read him in St. Louis."
    )


@pytest.mark.parametrize(
    ("templates", "categories", "kind"),
    [
        ([], ["384 BC births"], "Person"),
        (["coord"], [], "Place"),
        (["coord", "infobox ship"], [], ""),
        (["infobox election"], [], "Event"),
        (["infobox film", "infobox person"], ["Multiple births"], ""),
    ],
)
def test_a_type_is_given_only_where_it_is_sure(templates, categories, kind):
    assert signs.kind_of(templates, categories) == kind


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*MARKUP, "File:", "Category:", "a", " ", "\n", "&#0;", "é"])).map("".join))
def test_any_markup_gives_usable_titles(source):
    page = parse(source)

    for title in [*page.categories, *(target for target, _ in page.links)]:
        assert title == title.strip() != ""
        assert not set(title) & set("[]|\n")


@settings(max_examples=40)
@given(
    st.recursive(
        st.just("hidden"),
        lambda inner: st.builds(
            str.__mod__, st.sampled_from(["{{t|%s}}", "\n{|\n|%s\n|}", "[[File:f|%s]]", "%s [[x]]"]), inner
        ),
    )
)
def test_nothing_leaks_out_of_a_template(inside):
    assert parse("before {{box|" + inside + " }}after").text == "before after"


def test_unbalanced_markup_takes_no_quadratic_time():
    start = time.process_time()
    for mark in MARKUP:
        parse((mark + "a") * 10_000)

    assert time.process_time() - start < 3
