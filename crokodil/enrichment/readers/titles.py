"""The title of a file, whose metadata often holds only what a program left there."""

import re
from pathlib import PureWindowsPath

from crokodil.enrichment.readers.tidying import clean_line

_EXTENSION = r"\.(pdf|docx?|pptx?|xlsx?|od[tp]|rtf|txt|md|markdown|tex|dvi|e?ps|indd|qx[dp]|key|vtt|srt|tmp)"
_NO_TITLE = re.compile(
    rf".*{_EXTENSION}|([a-z]:[\\/]|\\\\|~?/\S+/|file:).*|microsoft (office )?(word|powerpoint) - .*"
    r"|(powerpoint[ -]pr[eäé]sentation|présentation powerpoint|presentación de powerpoint|word document"
    r"|untitled( document| presentation)?|unbenannt|sans titre|sin título|no (slide )?title|title|unknown"
    r"|anonymous|do[ck]ument|pr[eäé]sentation|slide|folie|diapositiv[ae]|layout)[ -]?\d*",
    re.IGNORECASE,
)


def best_title(*candidates: str, name: str) -> str:
    """The first candidate that is a title, or else the file's name."""
    for candidate in candidates:
        title = clean_line(candidate[:2000])
        if re.search(r"\w", title) and not _NO_TITLE.fullmatch(title.strip("()")):
            return title
    return re.sub(f"{_EXTENSION}$", "", PureWindowsPath(name).name, flags=re.IGNORECASE).replace("_", " ")
