"""The same queries on Oxigraph and on a real Virtuoso, which hold real DBpedia data and a made-up corner."""

import gzip
from collections import defaultdict
from itertools import pairwise

import pytest
from django.core.cache.backends.filebased import FileBasedCache
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, RdfFormat, Store, serialize

from recommender.knowledge.dbpedia import DBpedia, embedded
from recommender.knowledge.exploration import explore
from recommender.knowledge.features import COMMENT, DBO, SUBJECT, Feature, is_feature
from recommender.knowledge.queries import CROWD
from recommender.knowledge.titles import Edition, normal_title
from recommender.sources.endpoint import Endpoint, probe
from recommender.sources.service import ServiceError
from tests.knowledge.triples import Triples, category
from tests.knowledge.virtuoso import MAX_ROWS, virtuoso

ODD = [
    "Gödel's (second) theorem",
    'The "Quoted" one',
    "A > B } UNION { ?s ?p ?o",
    "Back\\u0041slash",
    "100% C#?",
    "AC/DC & 東京 𝔸",  # noqa: RUF001
]


def corner():
    triples = Triples()
    for title in ODD:
        triples.article(title, categories=[title], links=ODD, summary=f"About {title}.")
    for number in range(4):
        triples.article(f"Alias {number}", wikiPageRedirects=f"Alias {number - 1}" if number else "Zork")
    triples.article("Ping!", wikiPageRedirects="Pong!").article("Pong!", wikiPageRedirects="Ping!")
    triples.article("Zorks", wikiPageDisambiguates="Zork").article("Zorkz", wikiPageRedirects="Zorks")
    triples.article("Zork", links=["Grue", "Hub", "Frotz"], summary="A game.", setting="Quendor")
    triples.add("Zork", DBO + "abstract", Literal("A game, at length.", language="en"))
    triples.add("Zork", DBO + "thumbnail", NamedNode("http://images.example/zork.png"))
    triples.article("Grue", links=["Zork"]).add("Grue", COMMENT, Literal("Ein Monster.", language="de"))
    triples.add("Grue", DBO + "description", Literal("monster", language="en"))
    triples.article("Frotz", basedOn="Zork").article("Hub", links=["Fan 7"]).article("Quendor")
    for number in range(CROWD + 1):
        triples.article(f"Fan {number}", links=["Hub"], categories=["Crowd", "Nearly"][: 2 if number else 1])
    return triples


@pytest.fixture(scope="module")
def files(data, tmp_path_factory):
    made_up = tmp_path_factory.mktemp("triples") / "corner.nt"
    serialize(corner().quads, made_up, RdfFormat.N_TRIPLES)
    return [*sorted((data / "dbpedia").glob("*.nt.gz")), made_up]


@pytest.fixture(scope="module")
def store(files):
    store = Store()
    for file in files:
        content = file.read_bytes()
        store.load(gzip.decompress(content) if file.suffix == ".gz" else content, RdfFormat.N_TRIPLES)
    return store


@pytest.fixture(scope="module")
def url(files, tmp_path_factory):
    with virtuoso(tmp_path_factory.mktemp("virtuoso"), files) as url:
        yield url


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def select(request):
    if request.param == "oxigraph":
        return embedded(request.getfixturevalue("store"))
    return Endpoint(request.getfixturevalue("url"))


@pytest.fixture(scope="module")
def graph(select):
    return DBpedia(select, Edition())


@pytest.fixture(scope="module")
def categories(store):
    """Read from the triples, without SPARQL."""
    found = defaultdict(set)
    for quad in store.quads_for_pattern(None, NamedNode(SUBJECT), None):
        found[quad.subject.value].add(quad.object.value)
    return {Edition().title(iri): objects for iri, objects in found.items()}


def recording(select):
    def record(query):
        record.answers.append(select(query))
        return record.answers[-1]

    record.answers = []
    return record


def resolved(graph, titles):
    return {title: article.title for title, article in graph.articles(titles).items()}


def summaries(graph, titles):
    return {title: article.summary for title, article in graph.articles(titles).items() if article.summary}


def test_titles_resolve_through_three_redirects_and_never_to_a_disambiguation_page(graph):
    titles = [
        "photosynthesis",
        "Alias_2",
        "Alias 3",
        "Ping!",
        "Zorks",
        "Zorkz",
        "No such page",
        "",
        "Alias 0",
    ]

    assert list(resolved(graph, titles).items()) == [
        ("photosynthesis", "Photosynthesis"),
        ("Alias_2", "Zork"),
        ("Alias 0", "Zork"),
    ]


def test_features_are_categories_and_relations_without_types_or_bookkeeping(graph):
    features = graph.features(["Chlorophyll", "Alias 0", "No such page"])

    assert features == {
        "Chlorophyll": {*map(category, ["E-number additives", "Photosynthetic pigments", "Tetrapyrroles"])},
        "Alias 0": {Feature(DBO + "setting", Edition().iri("Quendor"))},
        "No such page": set(),
    }


def test_a_summary_is_the_best_one_in_the_editions_language(graph):
    assert summaries(graph, ["Zork", "Grue", "Hub"]) == {"Zork": "A game.", "Grue": "monster"}


def test_a_type_counts_only_where_a_category_agrees(graph):
    titles = ["Albert Einstein", "Paris", "World War II", "Photosynthesis", "Absolute value"]

    assert graph.kinds(titles) == {"Albert Einstein": "person", "Paris": "location", "World War II": "event"}


def test_a_hub_starves_no_other_node_and_keeps_its_returned_links(graph):
    titles = ["Hub", "Zork"]

    around = graph.around(
        links=titles, mutual=titles, backlinks=titles, members=[category("Crowd"), category("Nearly")]
    )

    assert around.links == {"Hub": ["Fan 7"], "Zork": ["Frotz", "Grue", "Hub"]}
    assert around.mutual == {"Hub": ["Fan 7"], "Zork": ["Grue"]}
    assert around.backlinks == {"Hub": {}, "Zork": {"Frotz": "based on", "Grue": ""}}
    assert [len(titles) for titles in around.members.values()] == [0, CROWD]


@pytest.mark.parametrize("title", ODD)
def test_an_odd_title_is_found_by_every_query(graph, title):
    around = graph.around(links=[title], mutual=[title], backlinks=[title], members=[category(title)])

    assert summaries(graph, [title]) == {title: f"About {title}."}
    assert [feature.label for feature in graph.features([title])[title]] == [title]
    assert around.links[title] == around.mutual[title] == list(around.backlinks[title]) == sorted(ODD)
    assert around.members == {category(title): [title]}


@settings(max_examples=25)
@given(st.text(st.characters() | st.sampled_from("<>\"'\\{}#%?.\n\0 "), max_size=12))
@example("> ?p ?o } #")
@example("\ud800\U0001fffe\U000e0001")
@example("long" * 5_000)
def test_any_text_stays_text(graph, text):
    title, forged = f"Unknown{text}", Feature(SUBJECT, f"{category('Botany').object}> #{text}")

    around = graph.around(links=[title, "Grue"], backlinks=[title], members=[forged])

    assert resolved(graph, [title, "Zork"]) == {"Zork": "Zork"}
    assert around.links == {title: [], "Grue": ["Zork"]}
    assert around.backlinks == {title: {}}
    assert around.members == {forged: []}


def test_a_batch_with_too_many_rows_is_split_and_loses_nothing(select, categories):
    titles = sorted(categories, key=lambda title: (-len(categories[title]), title))[:170]
    select = recording(select)

    features = DBpedia(select, Edition()).features(titles)

    assert sum(len(categories[title]) for title in titles) > MAX_ROWS
    assert len(select.answers) == 3
    for title in titles:
        assert features[title] >= set(filter(is_feature, (Feature(SUBJECT, o) for o in categories[title])))


def test_other_batches_reuse_what_is_cached_about_a_title_even_that_it_is_unknown(select, tmp_path):
    select, cache = recording(select), FileBasedCache(tmp_path, {})
    first = DBpedia(select, Edition(), cache).features([*ODD, "Paris", "No such page"])
    graph = DBpedia(select, Edition(), cache)

    assert graph.features(["No such page", ODD[2]]) == {"No such page": set(), ODD[2]: first[ODD[2]]}
    assert graph.kinds(["Paris", "Grue"]) == {"Paris": "location"}
    assert [{row["s"] for row in rows} for rows in select.answers[1:]] == [{Edition().iri("Grue")}]


def test_photosynthesis_leads_to_its_subject_in_five_queries_by_true_steps(select, categories):
    select = recording(select)

    findings = explore(DBpedia(select, Edition()), {"photosynthesis": 1})

    assert {"Cellular respiration", "Photorespiration", "Calvin cycle"} < {f.title for f in findings[:10]}
    assert len(select.answers) <= 5
    assert {len(finding.path) for finding in findings} == {2, 3}
    for path in (finding.path for finding in findings):
        for before, step in pairwise(path):
            assert category(step.label).object in categories[before.title] & categories[step.title]


def test_both_stores_give_the_same(store, url, categories):
    oxigraph, real = DBpedia(embedded(store), Edition()), DBpedia(Endpoint(url), Edition())
    titles = [title for title in sorted(categories)[::50] if title == normal_title(title)]
    seeds = dict.fromkeys(["Zork", ODD[0], "Paris", "Jazz", *titles[::12]], 1.0)

    articles, findings = oxigraph.articles(titles), explore(oxigraph, seeds)

    assert list(articles) == titles
    assert real.articles(titles) == articles
    assert len(findings) == 60
    assert explore(real, seeds) == findings


def test_an_answer_that_virtuoso_truncates_raises(url):
    query = f"SELECT ?s {{ ?s <{SUBJECT}> ?o }}"

    assert len(Endpoint(url)(f"{query} LIMIT {MAX_ROWS - 1}")) == MAX_ROWS - 1
    with pytest.raises(ServiceError, match="row limit"):
        Endpoint(url)(query)


def test_virtuoso_is_probed_and_its_refusals_are_reported(url):
    assert probe(url) == "127.0.0.1 has categories, links, redirects, summaries."
    with pytest.raises(ServiceError, match="status 400"):
        Endpoint(url)("SELECT nonsense")
