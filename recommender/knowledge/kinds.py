"""Whether a concept is a person, a location or an event. A type counts only if a category agrees with it."""

import re
from collections.abc import Collection

_TYPES = {
    "person": {"Person"},
    "location": {"Place", "Location", "PopulatedPlace", "Country", "Settlement", "NaturalPlace"},
    "event": {"Event", "SocietalEvent", "MilitaryConflict", "Election"},
}
_CATEGORIES = {
    "person": re.compile(r"^Living people$|^\d.* (births|deaths)$|^Year of (birth|death) "),
    "location": re.compile(
        r"\b(countries|states and territories|member states|populated (coastal )?places|cities|towns|villages"
        r"|capitals|municipalities|regions|provinces|counties|states|islands|rivers|lakes|seas|oceans"
        r"|mountains|mountain ranges|volcanoes|deserts|peninsulas|landforms|neighborhoods|national parks"
        r"|world heritage sites|buildings and structures) (of|in|on|established|completed)\b"
        r"|(^| )(countries|continents|oceans)$",
        re.IGNORECASE,
    ),
    "event": re.compile(
        r"^(Conflicts in \d|(Wars|Battles|Sieges) (involving|of) )"
        r"|^\d.* (conflicts|elections|revolutions|rebellions|protests|riots|disasters|earthquakes)\b"
    ),
}


def kind_of(types: Collection[str], categories: Collection[str]) -> str | None:
    """From the names of its dbo: types and of its English categories. None unless just one kind fits."""
    fitting = [
        kind
        for kind, names in _TYPES.items()
        if not names.isdisjoint(types) and any(map(_CATEGORIES[kind].search, categories))
    ]
    return fitting[0] if len(fitting) == 1 else None
