"""What a page's title, templates and categories give away about it, in the larger Wikipedias."""

import re
from collections.abc import Iterable

DISAMBIGUATING = frozenset(
    """
    __disambig__|disambig|disambiguation|disamb|dab|dis|geodis|hndis|numberdis|begriffsklärung|homonymie|
    desambiguación|desambiguação|desambiguació|disambigua|dp|ujednoznacznienie|förgrening|täsmennyssivu|
    rozcestník|egyért|anlam ayr\u0131m\u0131|неоднозначность|многозначность|неоднозначність|
    aimai|曖昧さ回避|消歧义|消歧義|동음이의|توضيح|ابهام‌زدایی|פירושונים
    """.replace("\n    ", "").split("|")
)
HIDING = frozenset(
    """
    __hiddencat__|hiddencat|hidden category|tracking category|maintenance category|wikipedia category|
    monthly clean-up category|stub category|catégorie cachée|categoría oculta
    """.replace("\n    ", "").split("|")
)

_MAINTENANCE = re.compile(
    r"(All |Wikipedia\b|CS1 |Webarchive |Use \w+ (dates|English)|Commons category|Hidden categories)"
    r"|(Articles|Pages|Redirects) (with|without|needing|lacking|containing|using|to be|that|from|in)\b"
    r"|.*\b(stubs|[Dd]isambiguation( pages)?|[Gg]ood articles|Featured articles)$"
)
_PERSON = re.compile(
    r"\d+s?( BCE?)? (births|deaths)$|Living people$|(Geboren|Gestorben) \d|(Naissance|Décès) en "
    r"|(Nacidos|Fallecidos|Nascidos|Mortos) e[nm] \d|(Nati|Morti) nel \d|(Родившиеся|Умершие) в \d"
    r"|\d+年[生没]$"
)
_INFOBOXES = {
    "Person": re.compile(
        r"infobox (person|scientist|writer|philosopher|officeholder|royalty|artist|.* biography)$"
    ),
    "Event": re.compile(
        r"infobox (military conflict|civil conflict|(historical |news )?event|election|earthquake"
        r"|civilian attack|militärischer konflikt|conflit militaire)$"
    ),
    "Place": re.compile(
        r"infobox (settlement|city|town|(former )?country|continent|islands?|mountain( range)?|river|lake"
        r"|body of water|u\.s\. state|uk place|french commune|german location|ort\b.*|gemeinde\b.*|staat)$"
    ),
}
_COORDINATES = {"coord", "coordinate"}
_WORK = re.compile(
    r"\b(films?|albums?|songs?|singles|novels?|bands?|musical groups|musicals?|operas?|plays?|poems?|books?"
    r"|video games?|(TV|television) series|magazines?|companies|company|characters?|episodes?)(\)|$)"
)


def is_disambiguation(title: str, templates: Iterable[str], marks: frozenset[str]) -> bool:
    qualifier = title.rpartition(" (")[2].removesuffix(")").lower() if title.endswith(")") else ""
    return (len(qualifier) > 3 and qualifier in DISAMBIGUATING) or any(
        name in marks or (name.endswith(" disambiguation") and " title " not in f" {name}")
        for name in templates
    )


def is_maintenance(category: str) -> bool:
    return bool(_MAINTENANCE.match(category))


def kind_of(templates: list[str], categories: list[str]) -> str:
    """A class of DBpedia's ontology, or "" where it is not quite sure."""
    if any(map(_PERSON.match, categories)):
        return "Person"
    boxes = [name for name in templates if name.startswith("infobox")]
    for kind, pattern in _INFOBOXES.items():
        if any(map(pattern.match, boxes[:1])):
            return kind
    if "personendaten" in templates:
        return "Person"
    # Ships, firms and battles have coordinates too, but they also have infoboxes of their own.
    return "Place" if not boxes and _COORDINATES.intersection(templates) else ""


def is_proper_name(title: str, categories: list[str]) -> bool:
    """A person, a work or a firm: "Help" the film is not what "help" means."""
    if title.endswith(")") and _WORK.search(title.rpartition(" (")[2]):
        return True
    named = sum(bool(_WORK.search(name) or _PERSON.match(name)) for name in categories)
    return named > 0 and 4 * named >= len(categories)
