"""The targets. A new one needs a line here, and a file in `seeds/` that has its name."""

from benchmarks.fuzz.targets import captions, feeds, imports, links, moodle, rosters, search, xapi

# A file is recognised by its content, so these differ only in their seeds.
_FORMATS = "bookmarks pocket pinboard json catalogue csv xlsx zip cartridge ris bibtex list"

TARGETS = {
    **dict.fromkeys(_FORMATS.split(), imports.TARGET),
    "links": links.TARGET,
    "search": search.TARGET,
    "moodle": moodle.TARGET,
    "xapi": xapi.TARGET,
    "rosters": rosters.TARGET,
    "feeds": feeds.TARGET,
    "captions": captions.TARGET,
}
