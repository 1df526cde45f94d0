import json

import pytest
from django.core.exceptions import ValidationError

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers import read_page
from tests.enrichment import samples
from tests.enrichment.samples import PROSE

ARTICLE = f"<article><p>{PROSE}</p><p>Without it there would be no food. {PROSE}</p></article>"


def page(head="", body=ARTICLE):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def read(content, content_type="text/html", url="https://example.org/page"):
    content = content.encode() if isinstance(content, str) else content
    return read_page(content, content_type=content_type, url=url)


def test_a_page_gives_its_main_text_only():
    body = f"<nav><a href='/'>Home</a></nav>{ARTICLE}<script>track()</script><footer>Imprint</footer>"

    found = read(page("<title>Light &amp;\n leaves</title>", body))

    assert (found.kind, found.title, found.language, found.minutes) == ("page", "Light & leaves", "en", 1)
    assert found.text == f"{PROSE}\nWithout it there would be no food. {PROSE}"
    assert found.description.startswith(PROSE)


def test_a_table_is_plain_text():
    table = "<table><tr><th>Gas</th><th>Share</th></tr><tr><td>Oxygen</td><td>a|b</td></tr></table>"

    found = read(page(body=ARTICLE.replace("</article>", f"{table}</article>")))

    assert found.text.split()[-4:] == ["Gas", "Share", "Oxygen", "a|b"]


def test_a_page_without_text_still_gives_its_metadata():
    head = "<title>Atlas</title><meta name='Description' content='Maps'>"

    assert read(page(head, "<div id='app'></div>")) == Document("page", "Atlas", "Maps")
    assert read("") == Document("page")


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("<title>Cells | Site</title><meta property='og:title' content='Cells'>", "Cells"),
        (
            "<title>Cells</title><meta name=og:title content=Site><meta name=og:site_name content=Site>",
            "Cells",
        ),
        ("", "Heading"),
        ("<title>Ku\u0308r\x07bis&#x202e;</title>", "Kürbis"),
        (f"<title>{'x' * 400}</title>", "x" * 299 + "…"),
    ],
)
def test_the_title(head, title):
    assert read(page(head, "<svg><title>Icon</title></svg><h1>Heading</h1>")).title == title


@pytest.mark.parametrize(
    ("word", "encoding", "meta", "content_type"),
    [
        ("Répertoire", "latin1", "<meta charset='ISO-8859-1'>", "text/html"),
        ("Répertoire", "latin1", "<meta http-equiv=Content-Type content='text/html; charset=latin1'>", ""),
        ("Kürbis", "utf-8", "", "text/html"),
        ("Kürbis", "utf-8", "", "text/html; charset=nonsense"),
        ("Kürbis", "utf-8-sig", "", "text/html; charset=latin1"),
        ("Kürbis", "utf-16", "", ""),
        ("Клетка", "koi8-r", "<meta charset='utf-8'>", 'Text/HTML; Charset="KOI8-R"'),
        ("“Œuvre”", "cp1252", "", "text/html;charset=iso-8859-1"),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(word, encoding, meta, content_type):
    content = page(f"{meta}<title>{word}</title>", f"<p>{word} {PROSE}</p>").encode(encoding)

    found = read(content, content_type)

    assert (found.title, found.text) == (word, f"{word} {PROSE}")


@pytest.mark.parametrize(
    ("described", "kind"),
    [
        ({"@type": "VideoObject"}, "video"),
        ({"@graph": [{"@type": "WebSite"}, {"@type": ["VideoObject", "LearningResource"]}]}, "video"),
        ({"@type": "ItemPage", "mainEntity": {"@type": "VideoObject"}}, "video"),
        ([{"@type": "NewsArticle"}, {"@type": "VideoObject"}], "page"),
        ({"@type": "Recipe", "video": {"@type": "VideoObject"}}, "page"),
        ([None, {"@graph": 1}, {"@type": {}}], "page"),
    ],
)
def test_a_page_is_a_video_if_that_is_its_main_entity(described, kind):
    scripts = (f"<script type='application/ld+json'>{text}</script>" for text in ("{", json.dumps(described)))

    assert read(page("".join(scripts))).kind == kind


def test_a_page_is_a_video_if_open_graph_says_so():
    assert read(page("<meta property='og:type' content='video.other'>")).kind == "video"


@pytest.mark.parametrize(
    ("title", "body", "url"),
    [
        ("Bevor Sie fortfahren", ARTICLE, "https://consent.example.org/m?continue=x"),
        ("Just a moment...", "<p>Enable JavaScript and cookies</p>", "https://example.org/"),
        ("Our school", "<form><input type=password></form>", "https://example.org/login/index.php"),
    ],
)
def test_what_stands_in_front_of_a_page_is_not_taken_for_it(title, body, url):
    with pytest.raises(ValidationError, match="asks for consent") as caught:
        read(page(f"<title>{title}</title>", body), url=url)

    assert caught.value.code == "interstitial"


@pytest.mark.parametrize(
    ("title", "body", "url"),
    [
        ("Informed consent", ARTICLE, "https://consent.org/consent"),
        ("Just a moment of inertia", ARTICLE, "https://example.org/"),
        ("Access denied", "".join(f"<p>{n} {PROSE}</p>" for n in range(20)), "https://example.org/"),
        ("Forum", f"<form><input type=password></form>{ARTICLE}", "https://example.org/"),
    ],
)
def test_a_page_that_only_resembles_that_is_read(title, body, url):
    assert read(page(f"<title>{title}</title>", body), url=url).title == title


@pytest.mark.parametrize("content_type", ["", "application/pdf", "application/octet-stream", "text/html"])
def test_the_content_decides_the_format(content_type):
    files = [
        samples.pdf([]),
        b"<b>Warning</b>\n" + samples.pdf([]),
        samples.slides(),
        samples.essay(),
        page(),
    ]

    kinds = [read(content, content_type).kind for content in files]

    assert kinds == ["pdf", "pdf", "slides", "document", "page"]


def test_served_text_has_the_charset_of_its_header_and_the_name_of_its_address():
    url = "https://example.org/my%20notes.txt?a=1"

    found = read("Répertoire".encode("latin1"), "text/plain; charset=latin1", url)

    assert (found.kind, found.title, found.text) == ("document", "my notes", "Répertoire")


def test_media_give_only_a_kind_and_other_types_a_reason():
    for kind in ("image", "audio", "video"):
        assert read(b"", f"{kind}/anything") == Document(kind)
    with pytest.raises(ValidationError, match="kind of file"):
        read(b"", "application/zip")
