"""From wikitext to prose, links, categories and the names of templates, in time linear in its length.

Templates are not expanded. A full parser is some fifty times slower, and a pack needs no more than this.
"""

import html
import re
from dataclasses import dataclass, field
from itertools import islice

from recommender.knowledge.building.dump import CATEGORY, Wiki
from recommender.knowledge.titles import normal_title

SUMMARY_LENGTHS, OPENING_LENGTHS = (60, 400), (300, 500)

_OPENING_PARAGRAPHS = 4
_NAMESPACES = "file image media template wikipedia wp help portal user talk special project module draft"
_SISTERS = "wikt wiktionary commons meta simple wikisource wikiquote wikibooks wikinews species w s q b d m"
_UNREAD = "ref references math chem gallery timeline score syntaxhighlight source pre imagemap graph nowiki"
_HIDING = re.compile(rf"<!--|<({'|'.join(_UNREAD.split())}|mapframe)\b[^<>]*>", re.IGNORECASE)
_BRACES = re.compile(r"\{\{|\}\}|\n[ :]*\{\||\n *\|\}(?!\})")
_TEMPLATE_NAME = re.compile(r"\{\{([^{}|<\[\]]{1,80})[|}]")
_BRACKETS = re.compile(r"\[\[|\]\]")
_LINK = re.compile(r"\[\[([^\[\]|\n]{1,255})(?:\|([^\[\]]{0,500}))?\]\]([a-zß-öø-ÿā-žа-яё]*)")
_EXTERNAL = re.compile(r"\[(?:https?:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]|https?://\S+")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_MARKS = re.compile(r"'''*|__[A-Z]+__|\[\[|\]\]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\[\]|]+)", re.IGNORECASE)
_ASIDE = re.compile(r" ?[(\uff08][^()\uff08\uff09]*[)\uff09]")
_SENTENCE_END = re.compile(r"(?<!\b\w)(?<!\b[A-Z][a-z])[.!?](?= [^a-z])|[。！？।]")


@dataclass
class Parsed:
    text: str = ""
    summary: str = ""
    opening: str = ""
    """The summary and the sentences after it, for searching."""
    links: list[tuple[str, str]] = field(default_factory=list)
    """Target and anchor. Links in templates, tables and captions are among them, though their text is not."""
    categories: list[str] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)
    """In lower case. Behaviour switches, such as `__disambig__`, are among them."""


class Wikitext:
    def __init__(self, wiki: Wiki) -> None:
        self._categories = {"category", wiki.namespaces.get(CATEGORY, "").lower()} - {""}
        local = (name.lower() for name in wiki.namespaces.values())
        self._others = {*local, *_NAMESPACES.split(), *_SISTERS.split(), "bild", "imagen", "imagem"}

    def parse(self, source: str) -> Parsed:
        source, page = _without_hidden(source), Parsed()
        names = _TEMPLATE_NAME.findall(source) + re.findall("__(?:DISAMBIG|HIDDENCAT)__", source)
        page.templates = list(dict.fromkeys(template_name(name) for name in names))
        for target, label, trail in _LINK.findall(source):
            self._note_link(page, target, label, trail)
        prose = self._without_embeds(_without_braces(source))
        lines = _plain(_LINK.sub(_anchor, prose)).split("\n")
        page.text = "\n".join(filter(None, (line.strip("=*#:; \t\r") for line in lines)))
        first, *later = _paragraphs(lines) or [""]
        page.summary = first_sentences(first)
        page.opening = first_sentences(" ".join([first, *later]), OPENING_LENGTHS)
        return page

    def _note_link(self, page: Parsed, target: str, label: str, trail: str) -> None:
        prefix, colon, rest = target.partition(":")
        if colon and prefix.strip().lower() in self._categories:
            if (name := link_title(rest)) and "{" not in name and name not in page.categories:
                page.categories.append(name)
        elif not self._is_embed(target.lstrip(":")) and (title := link_title(target)):
            anchor = _plain(label or target.lstrip(":").replace("_", " ")) + trail
            page.links.append((title, " ".join(anchor.split())))

    def _is_embed(self, target: str) -> bool:
        """A picture, a category or another wiki's page: not an article, and not part of the prose."""
        prefix, colon, _ = target.partition(":")
        if not colon:
            return False
        name = prefix.strip().lower()
        return name in self._others or name in self._categories or bool(_LANGUAGE.fullmatch(prefix))

    def _without_embeds(self, text: str) -> str:
        opened, cuts = [], []
        for mark in _BRACKETS.finditer(text):
            if mark[0] == "[[":
                opened.append(mark.end())
            elif opened:
                start = opened.pop()
                inside = text[start : min(mark.start(), start + 300)]
                if self._is_embed(inside.partition("|")[0]) and not _is_inline(inside):
                    cuts.append((start - 2, mark.end()))
        return _cut(text, cuts)


def link_title(target: str) -> str:
    return normal_title(html.unescape(target).partition("#")[0].lstrip(": "))


def template_name(name: str) -> str:
    return name.strip().lower() if name.startswith("__") else " ".join(name.replace("_", " ").lower().split())


def redirect_in(source: str) -> str:
    """For pages that come without a dump's <redirect>."""
    found = _REDIRECT.match(source)
    return found[1] if found else ""


def _is_inline(link: str) -> bool:
    """A word that is linked to a sister project, as Simple English does with Wiktionary."""
    return "|" in link and link.partition(":")[0].lower() in _SISTERS.split()


def _anchor(link: re.Match[str]) -> str:
    return (link[2] or link[1].lstrip(":").replace("_", " ")) + link[3]


def _plain(text: str) -> str:
    if "//" in text:
        text = _EXTERNAL.sub(lambda found: found[1] or "", text)
    text = _TAG.sub(lambda tag: " " if tag[0][1:3].lower() == "br" else "", text)
    return html.unescape(_MARKS.sub("", text))


def _without_hidden(text: str) -> str:
    """Without comments, references, formulas and the like. A tag that is never closed hides nothing."""
    cuts, at, unclosed = [], 0, set()
    while found := _HIDING.search(text, at):
        at, closing = found.end(), rf"(?i)</{found[1].lower()}\s*>" if found[1] else "-->"
        if not found[0].endswith("/>") and closing not in unclosed:
            if end := re.compile(closing).search(text, at):
                at = end.end()
            else:
                unclosed.add(closing)
        cuts.append((found.start(), at))
    return _cut(text, cuts)


def _without_braces(text: str) -> str:
    """Without templates and tables, however nested. Of one that is never closed, only the mark goes."""
    text, cuts = "\n" + text, []
    opened: dict[bool, list[int]] = {True: [], False: []}
    for mark in _BRACES.finditer(text):
        starts = opened["|" in mark[0]]
        if "{" in mark[0]:
            starts.append(mark.start())
            cuts.append(mark.span())
        else:
            cuts.append((starts.pop() if starts else mark.start(), mark.end()))
    return _cut(text, cuts)


def _cut(text: str, cuts: list[tuple[int, int]]) -> str:
    kept, at = [], 0
    for start, end in sorted(cuts):
        kept.append(text[at:start])
        at = max(at, end)
    return "".join(kept) + text[at:]


def _paragraphs(lines: list[str]) -> list[str]:
    """Give the first few with a sentence in them: a stray caption or hatnote has none."""
    prose = [line[:2000] for line in lines[:200] if line.strip()[:1] not in "=*#:;|!"]
    sentences = (line for line in prose if _SENTENCE_END.search(line.rstrip() + " A"))
    return list(islice(sentences, _OPENING_PARAGRAPHS)) or prose[:1]


def first_sentences(paragraph: str, lengths: tuple[int, int] = SUMMARY_LENGTHS) -> str:
    """Brackets go, since they hold what is left of pronunciations and dates."""
    shortest, longest = lengths
    text = " ".join(_ASIDE.sub("", _ASIDE.sub("", paragraph)).split()).replace(" ,", ",")
    end = _SENTENCE_END.search(text, shortest)
    text = text[: end.end()] if end else text
    return text if len(text) <= longest else text[: longest - 1].rsplit(" ", 1)[0] + "…"
