import bz2
import errno
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from recommender.knowledge.building import Page, Wiki, build_pack
from recommender.knowledge.building.triples import read_triples
from recommender.knowledge.pack import Pack, PackError
from recommender.knowledge.wikifier import LocalWikifier
from tests.knowledge.dumps import TRIPLES, namesakes, write_dump

PREFIXES = """
PREFIX dbo: <http://dbpedia.org/ontology/> PREFIX dct: <http://purl.org/dc/terms/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
"""


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    (folder / "more.ttl.bz2").write_bytes(bz2.compress(TRIPLES.encode("utf-8-sig")))
    build_pack(
        folder / "pack", write_dump(folder / "dump.xml", namesakes()), triples=[folder / "more.ttl.bz2"]
    )
    return Pack.open(folder / "pack")


def values(pack, title, predicate):
    rows = pack.store.query(f"{PREFIXES} SELECT ?o {{ <{pack.edition.iri(title)}> {predicate} ?o }}")
    return {pack.edition.title(row[0].value) or str(row[0]) for row in rows}


def test_it_says_what_it_holds(pack):
    assert (pack.articles, len(pack), pack.name, pack.vector_method) == (31, 36, "Wikipedia", "built-in")
    assert pack.credit == "Wikipedia contributors, CC BY-SA; DBpedia, CC BY-SA"
    assert (pack.in_links("Rome"), pack.in_links("Time"), pack.in_links("Unknown")) == (5, 0, 0)


@pytest.mark.parametrize(
    ("title", "concept"),
    [
        ("cell_wall", "Cell wall"),
        ("Hg", "Mercury (element)"),
        ("Kinetochores of animals", "Kinetochore"),
        ("Gödel City", "Gödel City"),
        ("Venus", "Venus"),  # The triples call it a redirect.
        *(
            (title, None)
            for title in ("Mercury", "Merkur", "Hen", "Talk:Venus", "Category:Biology", "", "\ud800")
        ),
    ],
    ids=ascii,
)
def test_titles_resolve_to_concepts_only(pack, title, concept):
    assert pack.resolve(title) == concept


def test_a_typed_phrase_has_its_senses_commonest_first(pack):
    assert set(pack.senses("MERCURY")[:2]) == {"Mercury (planet)", "Mercury (element)"}
    assert pack.senses("mercury")[2:] == ["Mercury (god)"]
    assert pack.senses(" Cells ") == ["Cell (biology)", "Prison cell"]
    assert pack.senses("marie-curie") == ["Marie Curie"]
    assert pack.senses("marie") == pack.senses("") == []


def test_articles_are_on_the_dumps_site_and_other_concepts_on_wikipedia(pack):
    assert pack.url("Hg") == "https://simple.wikipedia.org/wiki/Mercury_(element)"
    assert pack.url("Gödel City") == "https://en.wikipedia.org/wiki/G%C3%B6del_City"
    assert pack.summary("Time") == "Time is what clocks measure."
    assert (pack.summary("Kinetochore"), pack.summary("Help")) == ("A protein on chromosomes.", "")


@pytest.mark.parametrize(
    ("title", "predicate", "expected"),
    [
        ("Time", "rdfs:label", {'"Time"@en'}),
        ("Time", "rdfs:comment", {'"Time is what clocks measure."@en'}),
        ("Mitosis", "dct:subject/skos:broader", {"Category:Science"}),
        ("Paris", "dct:subject", set()),
        ("Battle of Zama", "dbo:wikiPageWikiLink", {"Rome"}),
        ("Hg", "dbo:wikiPageRedirects", {"Mercury (element)"}),
        ("Mercury", "dbo:wikiPageDisambiguates", {"Mercury (planet)", "Mercury (element)", "Mercury (god)"}),
        ("Marie Curie", "a", {"<http://dbpedia.org/ontology/Person>"}),
        ("Paris", "a", {"<http://dbpedia.org/ontology/Place>"}),
        ("Battle of Zama", "a", {"<http://dbpedia.org/ontology/Event>"}),
        ("The Cell", "dbo:hometown", {"Gödel City"}),
    ],
)
def test_the_store_speaks_dbpedias_vocabulary(pack, title, predicate, expected):
    assert values(pack, title, predicate) == expected


def test_built_in_vectors_bring_a_subject_together(pack):
    nearest = pack.nearest(3 * pack.vector("Prison"), 5)

    assert nearest[0] == ("Prison", pytest.approx(1))
    assert {title for title, _ in nearest} == {"Prison", "Prison cell", "Guard", "Judge", "Crime"}
    assert "Category:Biology" in values(
        pack, pack.nearest(pack.vector("Kinetochore"), 2)[1][0], "dct:subject"
    )
    assert pack.vector("Gödel City") is pack.vector("Unknown") is None
    assert pack.nearest(np.zeros(pack.dimensions), 3) == []


def test_titles_from_triples_are_found_but_do_not_swamp_ordinary_text(pack):
    text = "It is known that the cell needs help in mitosis. It gets help from kinetochores, and it divides."

    assert set(LocalWikifier(pack).annotate(text)) == {"Cell (biology)", "Mitosis", "Kinetochore"}


def test_another_process_reads_it_too_and_imports_nothing_heavy(pack):
    program = (
        "import sys, pathlib; from recommender.knowledge.shelf import Pack;"
        "print(len(Pack.open(pathlib.Path(sys.argv[1])).store), {'sklearn', 'scipy'} & set(sys.modules))"
    )
    size = len(pack.store)

    assert (
        subprocess.check_output([sys.executable, "-c", program, pack.folder], text=True) == f"{size} set()\n"
    )


def test_a_german_dump_makes_german_dbpedia(tmp_path):
    pages = [
        Page("Zelle", "Ein Baustein. [[Kategorie:Biologie]]"),
        Page("Zellen", "#WEITERLEITUNG [[Zelle]]", "Zelle"),
        Page("Kern", "* [[Zelle|Kern der Zelle]]\n{{Begriffsklärung}}"),
    ]
    dump = write_dump(tmp_path / "dump", pages, language="de", namespaces={14: "Kategorie"})
    build_pack(tmp_path / "pack", dump)
    pack = Pack.open(tmp_path / "pack")

    assert pack.edition.iri("Zelle") == "http://de.dbpedia.org/resource/Zelle"
    assert values(pack, "Zelle", "dct:subject|rdfs:label") == {"Kategorie:Biologie", '"Zelle"@de'}
    assert (pack.resolve("Zellen"), pack.resolve("Kern"), pack.senses("kern")) == ("Zelle", None, ["Zelle"])


def test_a_real_dump(data, tmp_path):
    dump = data / "wikipedia" / "real-enwiki-sample-pages-articles.xml.bz2"
    build_pack(tmp_path / "pack", dump, triples=[data / "dbpedia" / "esbm-125.nt.gz"])
    pack = Pack.open(tmp_path / "pack")

    assert pack.summary("Apollo 11") == "Apollo 11 was the first spaceflight that landed humans on the Moon."
    assert (pack.resolve("AynRand"), pack.resolve("Alien")) == ("Ayn Rand", None)
    assert values(pack, "Albert Einstein", "a") == {"<http://dbpedia.org/ontology/Person>"}
    assert not [n for n in range(len(pack)) if set(pack.summary(pack.titles[n])) & set("{}<>|")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<a:b> <a:c> <a:d> .\n<a:b> <a:c", "not whole N-Triples or Turtle.*line 2"),
        (b"a,b\n1,2\n", "not whole N-Triples or Turtle"),
        (bz2.compress(TRIPLES.encode())[:-20], "cut off"),
    ],
    ids=["truncated", "csv", "truncated archive"],
)
def test_bad_triples_are_named(tmp_path, content, cause):
    (tmp_path / "more").write_bytes(content)

    with pytest.raises(PackError, match=f"^more is {cause}"):
        list(read_triples(tmp_path / "more"))


def test_a_dump_without_articles_is_refused(tmp_path):
    with pytest.raises(PackError, match="no articles"):
        build_pack(tmp_path / "pack", (Wiki(), [Page("Stub", ""), Page("Alias", "", "Stub")]))


def test_a_full_disk_is_named_and_nothing_is_left(tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", fail)

    with pytest.raises(PackError, match="No space left on device"):
        build_pack(tmp_path / "pack", (Wiki(), namesakes()))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("pack.json", json.dumps({"format": 0}), "format 0.*Build it again"), ("vectors.npy", "", "damaged")],
)
def test_an_old_or_damaged_pack_is_refused(pack, tmp_path, name, content, cause):
    folder = shutil.copytree(pack.folder, tmp_path / "copy")
    (folder / name).write_text(content)

    with pytest.raises(PackError, match=cause):
        Pack.open(folder)
