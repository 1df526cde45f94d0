"""Text files, and Markdown less its commonest marks."""

import re
from dataclasses import replace

from crokodil.enrichment.documents import Document
from crokodil.enrichment.readers.contract import Source
from crokodil.enrichment.readers.tidying import MAX_UNCLEANED, clean_text
from crokodil.enrichment.readers.titles import best_title

_FRONT_MATTER = re.compile(r"---\n(\w+:.*?\n)---(\n|\Z)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title: *(.*)", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} +(.+)|(.+)\n={3,}$", re.MULTILINE)
_HEADING_MARK = re.compile(r"^(#{1,6} +|={3,}$|```.*)", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|`)(?=\S)([^*`\n]+)\1")


def read(source: Source) -> Document:
    whole = source.text().strip()
    text, is_cut = clean_text(whole[:MAX_UNCLEANED]), len(whole) > MAX_UNCLEANED
    if source.name.lower().endswith((".md", ".markdown")):
        return replace(_markdown(text, source.name), is_cut=is_cut)
    return Document("document", best_title(_heading(text), name=source.name), text=text, is_cut=is_cut)


def _markdown(text: str, name: str) -> Document:
    titles = []
    if front := _FRONT_MATTER.match(text):
        titles = [title.strip("\"'") for title in _FRONT_TITLE.findall(front[1])]
        text = text[front.end() :].lstrip()
    text = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text))
    title = best_title(*titles, _heading(text), name=name)
    return Document("document", title, text=_HEADING_MARK.sub("", text))


def _heading(text: str) -> str:
    found = _HEADING.match(text)
    return found[1] or found[2] if found else ""
