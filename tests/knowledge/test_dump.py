import bz2
import gzip
import random
import tracemalloc

import pytest

from recommender.knowledge.building import Page
from recommender.knowledge.building.dump import Dump
from recommender.knowledge.building.files import opened
from recommender.knowledge.pack import PackError
from tests.knowledge.dumps import dump_xml

PAGES = [
    Page("Gödel & Co", "A <b>text</b>."),
    Page("Alias", "", "Gödel & Co"),
    Page("Category:A", "", "", 14),
]
XML = dump_xml(PAGES)
LAUGHS = b'<!DOCTYPE mediawiki [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + XML.replace(b"text.", b"&b;")


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "dump").write_bytes(content)
        with opened(tmp_path / "dump") as file:
            dump = Dump(file)
            return dump.wiki, list(dump.pages())

    return read


@pytest.mark.parametrize(
    "content",
    [
        XML,
        gzip.compress(XML),
        bz2.compress(XML),
        bz2.compress(XML[:300]) + bz2.compress(XML[300:]),
        b'\n<?xml version="1.0"?>' + XML,
        XML.decode().encode("utf-16"),
        XML.replace(b"<ns>0</ns>", b"").replace(b"<ns>14</ns>", b""),
        XML.replace(b"<revision>", b"<revision><text>Older.</text></revision><revision>"),
    ],
    ids=["plain", "gzip", "bzip2", "multistream", "pasted", "utf-16", "old export", "history"],
)
def test_a_dump_is_recognised_by_its_content(read, content):
    assert read(content)[1] == PAGES


@pytest.mark.parametrize(
    ("base", "site"),
    [
        ("https://de.wikipedia.org/wiki/Wikipedia:Hauptseite", "https://de.wikipedia.org/wiki/"),
        ("http://school.test/index.php?title=Start", "http://school.test/index.php?title="),
        ("http://school.test/index.php/Start", "http://school.test/index.php/"),
        ("javascript:alert(1)//wiki/", ""),
    ],
)
def test_it_says_where_its_articles_are(read, base, site):
    wiki, _ = read(dump_xml(PAGES, language="de-CH", base=base, namespaces={14: "Kategorie"}))

    assert (wiki.site, wiki.language, wiki.category_prefix) == (site, "de", "Kategorie:")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (XML[:-30], "is cut off"),
        (bz2.compress(XML)[:-20], "is cut off"),
        (gzip.compress(XML)[:-20], "is cut off"),
        (bz2.compress(XML[:-13]), "is cut off"),
        (b"BZh9" + bytes(99), "is damaged"),
        (XML.replace(b"</title>", b"</titel>"), "is damaged"),
        (XML.replace(b"<ns>0", b"<ns>none"), "is damaged"),
        (b"<!doctype html><html>Not found</html>", "not a MediaWiki XML dump"),
        (b"<feed><doc/></feed>", "not a MediaWiki XML dump"),
        (gzip.compress(b"-- MySQL dump"), "not a MediaWiki XML dump"),
        (random.Random(0).randbytes(999), "not a MediaWiki XML dump"),
        (LAUGHS, "not a MediaWiki XML dump"),
        (b"7z\xbc\xaf\x27\x1c", "is a 7z file"),
        (dump_xml([]), "holds no pages"),
        (dump_xml(PAGES, language="x/y"), "as its language"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_that_names_it_and_the_cause(read, content, cause):
    with pytest.raises(PackError, match=f"^dump .*{cause}.*$"):
        read(content)


def test_memory_does_not_grow_with_the_text(tmp_path):
    (tmp_path / "dump").write_bytes(dump_xml(Page(f"Page {n}", "word " * 20_000) for n in range(200)))
    tracemalloc.start()
    with opened(tmp_path / "dump") as file:
        length = sum(len(page.text) for page in Dump(file).pages())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 4_000_000 < 19_000_000 < length
