import gzip
from contextlib import suppress
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crokodil.core.text import one_line
from crokodil.enrichment.download import Download, DownloadError
from crokodil.feeds import documents
from crokodil.feeds.documents import Document
from crokodil.feeds.readers import feed, oai, page, sitemap
from crokodil.library.drafts import Draft
from tests.feeds import sources
from tests.feeds.sources import atom, item, record, records, rss
from tests.timing import quickly

LINK = '<link href="https://example.org/a"/>'


def document(content, content_type="text/xml"):
    content = content.encode() if isinstance(content, str) else content
    return Document.of(Download("https://example.org/blog/feed", content_type, content))


def entry(content, *content_type):
    [found] = feed.read(document(content, *content_type)).items
    return found


def a_record(*fields, **options):
    [found] = oai.read(document(records(record("a", fields))), **options).items
    return found


@pytest.mark.parametrize(
    ("title", "encoding", "is_declared", "content_type"),
    [
        ("Größe", "iso-8859-1", True, "text/xml"),
        ("Größe", "iso-8859-1", True, "text/xml; charset=utf-8"),
        ("Größe", "utf-8", True, "text/xml; charset=iso-8859-1"),
        ("Größe", "utf-8", False, "text/plain"),
        ("Größe", "utf-16", True, "application/octet-stream"),
        ("Größe", "utf-8-sig", False, "text/xml; charset=iso-8859-1"),
        ("光合作用", "gb2312", True, "text/xml"),
        ("Клетка", "windows-1251", False, "text/xml; charset=windows-1251"),
    ],
)
def test_encodings(title, encoding, is_declared, content_type):
    head = f'<?xml version="1.0" encoding="{encoding}"?>' if is_declared else ""

    assert entry((head + rss(title)).encode(encoding), content_type).title == title
    assert oai.read(document((head + records(title)).encode(encoding), content_type)).items[0].title == title


@pytest.mark.parametrize(
    ("content", "url"),
    [
        (rss("<item><link>../a?x=1&amp;y=2</link></item>"), "https://example.org/a?x=1&y=2"),
        (rss("<item><link>\n //other.org/a \n</link></item>"), "https://other.org/a"),
        (rss("<item><link>javascript:alert(1)</link></item>"), ""),
        (rss("<item><guid>https://example.org/a</guid></item>"), "https://example.org/a"),
        (rss("<item><guid>1234</guid></item>"), ""),
        (rss('<item><enclosure url="/a.mp3" type="audio/mpeg"/></item>'), "https://example.org/a.mp3"),
        (atom('<link rel="edit" href="/edit"/><link href="a"/>'), "https://example.org/blog/a"),
        (atom('<link xml:base="https://other.org/x/" href="a"/>'), "https://other.org/x/a"),
        (atom("<id>urn:uuid:1</id>"), ""),
    ],
)
def test_links(content, url):
    assert entry(content).url == url


@pytest.mark.parametrize(
    ("content", "title"),
    [
        (rss("<item><title><![CDATA[<b>Acids</b> &amp; bases]]></title></item>"), "Acids & bases"),
        (rss("<item><title>Why 1 &lt; 2</title></item>"), "Why 1 < 2"),
        (rss("<item><title>Salt & pepper&nbsp;mills\x0b</title></item>"), "Salt & pepper mills"),
        ("\n\n<?xml version='1.0'?>" + rss("Late"), "Late"),
        (atom('<title type="html">H&lt;sub>2&lt;/sub>O</title>'), "H2O"),
        (atom("<title>The &lt;b> element</title>"), "The <b> element"),
    ],
)
def test_titles_are_plain_text(content, title):
    assert entry(content).title == title


@pytest.mark.parametrize("stray", ["<width>x</width>", "<summary/>", "<link/>", "<image>", "</author>"])
def test_a_stray_element_never_crashes_the_reader(stray):
    content, outcomes = rss(item("a", "<description>b</description><guid>c</guid>")), set()
    for at in (at + 1 for at, letter in enumerate(content) if letter == ">"):
        with suppress(DownloadError):
            outcomes |= {
                each.title for each in feed.read(document(content[:at] + stray + content[at:])).items
            }

    assert "a" in outcomes


def test_a_summary_is_plain_and_short_and_categories_are_tags():
    html = "<p>One.</p><p>Two.</p><script>alert(1)</script>" + "word " * 1000
    categories = "".join(f"<category>{c}</category>" for c in ["Cells", "cells", "Uncategorized", "x" * 300])

    found = entry(rss(item("a", f"<description>{escape(html)}</description>{categories}")))

    assert found.summary.startswith("One. Two. word")
    assert len(found.summary) <= 2000
    assert [tag.label for tag in found.tags] == ["Cells"]


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("Tue, 02 Jan 2024 10:00:00 +0100", datetime(2024, 1, 2, 9, tzinfo=UTC)),
        ("Fri, 02 Jan 2150 10:00:00 GMT", None),
        ("Thu, 01 Jan 1970 00:00:00 GMT", None),
        ("soon", None),
    ],
)
def test_only_plausible_dates_count(written, date):
    assert entry(rss(item("a", f"<pubDate>{written}</pubDate>"))).date == date


@pytest.mark.parametrize(
    ("identifiers", "url"),
    [
        (["ISSN 1234-5678", "10.1234/ab#c"], "https://doi.org/10.1234/ab%23c"),
        (["https://example.org/a.pdf", "doi:10.1234/ab"], "https://doi.org/10.1234/ab"),
        (["info:doi/10.1234/ab", "http://hdl.handle.net/1/2"], "http://hdl.handle.net/1/2"),
        (["hdl:20.500.1/2"], "https://hdl.handle.net/20.500.1/2"),
        (["urn:nbn:de:1-2"], "https://nbn-resolving.org/urn:nbn:de:1-2"),
        (["Journal 12/3", "https://example.org/a.pdf"], "https://example.org/a.pdf"),
        (["12/3", "javascript:alert(1)"], ""),
    ],
)
def test_a_records_address(identifiers, url):
    assert a_record(*(("identifier", each) for each in identifiers)).url == url


def test_a_records_subjects_and_people():
    fields = [
        ("subject", "Physics; Radioactivity"),
        ("subject", "info:eu-repo/classification/ddc/530"),
        ("creator", "Curie, Marie, 1867-1934"),
        ("creator", "University of Paris, Physics"),
        ("creator", "CERN"),
    ]

    assert list(map(str, a_record(*fields).tags)) == ["Physics", "Radioactivity"]
    assert list(map(str, a_record(*fields, with_creators=True).tags))[2:] == ["person:Marie Curie"]


def test_a_sitemaps_images_are_not_its_pages():
    image = '<i:image xmlns:i="i"><i:loc>https://example.org/a.png</i:loc></i:image>'
    content = sources.sitemap(" https://example.org/a ").replace("<url>", f"<url>{image}")

    assert [each.url for each in sitemap.read(document(content))] == ["https://example.org/a"]


def test_a_page_advertises_its_main_feed():
    links = ["/comments/feed/", "javascript:x", "rss.xml"]
    head = "".join(f'<link rel="Alternate" type="application/rss+xml" href="{href}">' for href in links)

    assert page.advertised(document(f'<base href="/news/">{head}')) == "https://example.org/news/rss.xml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_refused_but_may_be_written_about(encoding):
    declared = '<!-- <a --><!DOCTYPE rss [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>' + rss("&b;")

    with pytest.raises(DownloadError, match="declares entities"):
        document(declared.encode(encoding))
    assert entry(rss(item("a", "<description><![CDATA[On <!ENTITY a 'b'>]]></description>"))).title == "a"


def test_gzip_is_unpacked_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 1000)
    packed = gzip.compress(rss("a").encode())

    assert entry(packed).title == "a"
    with pytest.raises(DownloadError, match="larger than"):
        document(gzip.compress(b" " * 1001))
    with pytest.raises(DownloadError, match="damaged"):
        document(packed[:-10])


@settings(max_examples=40)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=40))
def test_plain_text_survives(text):
    assert entry(atom(f"{LINK}<title>{escape(text)}</title>")).title == one_line(text)


SAMPLES = [
    (feed.read, rss(item("a", "<category>b</category><pubDate>2024-01-02</pubDate><guid>c</guid>"))),
    (feed.read, atom(f'{LINK}<summary type="html">a</summary><category term="b"/>')),
    (oai.read, records("a", sources.deleted("b"), token="c")),
    (sitemap.read, sources.sitemap("https://example.org/a")),
]
JUNK = [b"&#0;", b"&#xd800;", b"&#99999999999;", b"<![", b"<!x", b"<a>", b"\xff", b"//[", b'"', b"<x:y/>"]


@settings(max_examples=200)
@given(st.sampled_from(SAMPLES), st.integers(0, 600), st.integers(0, 20), st.sampled_from(JUNK) | st.binary())
def test_a_damaged_document_is_refused_or_gives_what_can_be_stored(sample, at, length, junk):
    read, content = sample[0], sample[1].encode()
    at %= len(content)

    with suppress(DownloadError):
        found = read(document(content[:at] + junk + content[at + length :]))
        for each in getattr(found, "items", found):
            if each.url:
                draft = Draft.of(each.url, title=each.title, text=each.summary, tags=each.tags)
                assert draft.url.lower().startswith("http")


def test_a_deeply_nested_page_is_searched_quickly():
    feeds = [f'<link rel="alternate" type="application/rss+xml" title="a > b" href="/{n}">' for n in "abc"]
    html = f"<!DOCTYPE html><!-- {feeds[0]} --><script>'{feeds[1]}'</script>{'<div>' * 60_000}{feeds[2]}"

    with quickly():
        assert page.advertised(document(html)) == "https://example.org/c"


def test_a_long_identifier_is_passed_over_quickly():
    with quickly():
        assert a_record(("identifier", f"info:eu-repo/{'/doi/10.1234/' * 15_000} x")).url == ""
