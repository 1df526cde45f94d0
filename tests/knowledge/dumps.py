"""Small dumps for tests."""

from xml.sax.saxutils import escape, quoteattr

from recommender.knowledge.building import Page

SIMPLE = "https://simple.wikipedia.org/wiki/Main_Page"


def dump_xml(pages, *, language="en", base=SIMPLE, namespaces=None):
    names = namespaces or {6: "File", 10: "Template", 14: "Category"}
    lines = [
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">',
        f"<siteinfo><sitename>Wikipedia</sitename><base>{escape(base)}</base><namespaces>",
        '<namespace key="0" />',
        *(f'<namespace key="{key}">{name}</namespace>' for key, name in names.items()),
        "</namespaces></siteinfo>",
    ]
    for page in pages:
        redirect = f"<redirect title={quoteattr(page.redirect)} />" if page.redirect else ""
        lines.append(f"<page><title>{escape(page.title)}</title><ns>{page.namespace}</ns>{redirect}")
        lines.append(f"<revision><text>{escape(page.text)}</text></revision></page>")
    return "\n".join([*lines, "</mediawiki>\n"]).encode()


def write_dump(path, pages, **site):
    path.write_bytes(dump_xml(pages, **site))
    return path


_SUBJECTS = {
    "Astronomy": ["Mercury (planet)", "Venus", "Sun", "Orbit", "Crater", "Solar System"],
    "Chemistry": ["Mercury (element)", "Thermometer", "Metal", "Amalgam", "Poison", "Liquid"],
    "Mythology": ["Mercury (god)", "Rome", "Hermes", "Temple"],
    "Biology": ["Cell (biology)", "Membrane", "Mitosis", "DNA", "Bacteria", "Cell wall"],
    "Law": ["Prison cell", "Prison", "Guard", "Judge", "Crime"],
}
_ANCHORS = {
    "Mercury (planet)": "Mercury",
    "Mercury (element)": "mercury",
    "Mercury (god)": "Mercury",
    "Cell (biology)": "cell",
    "Prison cell": "cell",
    **{name: name for name in ("Venus", "Sun", "Solar System", "Rome", "Hermes", "DNA")},
}


def _article(title, subject):
    links = ", ".join(
        f"[[{other}|{_ANCHORS.get(other, other.lower())}]]" for other in _SUBJECTS[subject] if other != title
    )
    text = f"'''{title}''' is something that pupils meet at some time in {subject.lower()} lessons."
    return Page(title, f"{text} It goes with {links}.\n[[Category:{subject}]]")


def namesakes():
    """Five subjects, in which "Mercury" has three senses and "cell" two."""
    return [
        *(_article(title, subject) for subject, titles in _SUBJECTS.items() for title in titles),
        Page("Time", "'''Time''' is what clocks measure."),
        Page("Marie Curie", "{{Infobox scientist}}She was a chemist. [[Category:1867 births]]"),
        Page(
            "Paris",
            "{{Infobox settlement|near=[[Rome]]}}A city. [[Category:City stubs]] [[Category:Unsourced]]",
        ),
        Page("Battle of Zama", "{{Infobox military conflict}}{{coord|36|9}}It was won by [[Roma|Rome]]."),
        Page(
            "Mercury",
            "* [[Mercury (planet)]], by the [[Sun]]\n* [[Mercury (element)]]\n* [[Mercury (god)]]{{Which}}",
        ),
        Page("Quicksilver", "#REDIRECT [[Mercury (element)]]", "Mercury (element)"),
        Page("Hg", "#REDIRECT [[Quicksilver#Symbol]]"),
        Page("Roma", "", "Rome"),
        Page("Merkur", "", "Mercury"),
        Page("Hen", "", "Egg"),
        Page("Egg", "", "Hen"),
        Page("Category:Biology", "[[Category:Science]]", namespace=14),
        Page("Category:Unsourced", "__HIDDENCAT__", namespace=14),
        Page(
            "Template:Namesakes", "Several things. __DISAMBIG__<noinclude>{{#if:}}</noinclude>", namespace=10
        ),
        Page("Template:Which", "", "Template:Namesakes", namespace=10),
        Page("Talk:Venus", "Is it hot?", namespace=1),
    ]


TRIPLES = """
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix dbc: <http://dbpedia.org/resource/Category:> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dct: <http://purl.org/dc/terms/> .
dbr:Kinetochore dct:subject dbc:Biology ; dbo:abstract "Ein Protein."@de, "A protein on chromosomes."@en .
dbr:Kinetochores_of_animals dbo:wikiPageRedirects dbr:Kinetochore .
dbr:Venus dbo:wikiPageRedirects dbr:Sun .
dbr:It dct:subject dbc:Pronouns .
dbr:Help dct:subject dbc:1965_films .
dbr:The_Cell dbo:hometown dbr:Gödel_City .
"""
