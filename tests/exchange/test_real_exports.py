import json

import pytest
from django.core.exceptions import ValidationError

from crokodil.exchange.entries import Link, Skipped
from crokodil.exchange.formats import read_entries

REAL_FILES = [
    "chrome_2016_nested.html",
    "chrome_2024.html",
    "delicious.html",
    "firefox_2016_nested.html",
    "google_bookmarks.html",
    "ie11_nested.html",
    "safari.html",
    "shaarli.html",
    "pocket.csv",
    "pocket.html",
    "pinboard.json",
    "raindrop.csv",
    "diigo_layout.csv",
    "zotero.csv",
    "zotero.ris",
    "zotero_bbt.bib",
    "canvas_course1.imscc",
]


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_exports(data, name):
    expected = json.loads((data / "exports" / "expected.json").read_text())[name]

    entries = read_entries((data / "exports" / name).read_bytes())

    found = {entry.draft.url: entry for entry in entries if isinstance(entry, Link)}
    assert len(found) == expected["distinct_http_links"]
    assert sum(isinstance(entry, Skipped) for entry in entries) == expected["skipped_not_http"]
    assert sum(entry.draft.audience == "private" for entry in found.values()) == expected["private_links"]
    for spot in expected["spot_checks"]:
        draft, paths = found[spot["url"]].draft, found[spot["url"]].paths
        assert (draft.title, [tag.label for tag in draft.tags]) == (spot["title"], spot["tags"])
        assert list(paths[0] if paths else []) == spot["folder"]
        assert (draft.saved_at and f"{draft.saved_at:%FT%T}") == (spot["date"] and spot["date"].rstrip("Z"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("canvas_single_page.imscc", "holds no links"),
        *(
            (name, "not in a format")
            for name in ["slides_git.pdf", "slides_canvas.pptx", "moodle_users.csv", "captions_en.vtt"]
        ),
    ],
)
def test_real_files_without_links_are_refused_with_the_cause(data, name, cause):
    with pytest.raises(ValidationError, match=cause):
        read_entries((data / "exports" / name).read_bytes())
