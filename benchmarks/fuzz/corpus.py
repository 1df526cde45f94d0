"""The inputs that fuzzing starts from. Those in `seeds/` are model-written, and named after their target.

Nearly any change to a zip file breaks a checksum. So its members are kept as text, each below a line
`==> name <==`, and zipped only when they are read.
"""

import io
import re
import zipfile
from pathlib import Path

from benchmarks.live_site import DATA

MAX_BYTES = 8192

_SEEDS = Path(__file__).parent / "seeds"
_HEADING = re.compile(rb"(?m)^==> ([ -~]+) <==\n")
_REAL = {
    "bookmarks": "exports/*.html",
    "pocket": "exports/pocket.*",
    "csv": "exports/*.csv",
    "ris": "exports/*.ris",
    "bibtex": "exports/*.bib",
    "moodle": "moodle/original/*.csv",
    "rosters": "exports/moodle_users.csv",
    "captions": "exports/*_en.*",
}


def seeds(target: str) -> list[bytes]:
    """Those with members come also zipped, so that the zip file itself gets damaged too."""
    found = [file.read_bytes() for file in sorted(_SEEDS.glob(f"{target}.*"))]
    return found + [as_file(seed) for seed in found if _HEADING.match(seed)]


def real_files(target: str) -> list[bytes]:
    """The first lines of each, if the public data is there."""
    files = sorted(DATA.glob(_REAL[target])) if target in _REAL else []
    return [file.read_bytes()[: MAX_BYTES // 2].rpartition(b"\n")[0] for file in files]


def as_file(data: bytes) -> bytes:
    if not _HEADING.match(data):
        return data
    parts, file = _HEADING.split(data), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in dict(zip(parts[1::2], parts[2::2], strict=True)).items():
            archive.writestr(zipfile.ZipInfo(name[:200].decode()), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()
