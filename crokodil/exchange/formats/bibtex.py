"""BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator
from functools import partial

from bibtexparser import model
from bibtexparser.entrypoint import parse_string
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop
from pylatexenc.latex2text import LatexNodes2Text

from crokodil.core.text import decode, one_line, within
from crokodil.exchange.entries import Entry, Format, Link, Skipped, Writer, marked_by, or_skipped
from crokodil.exchange.scope import Scope
from crokodil.library.drafts import Draft
from crokodil.library.links import clean_url, readable
from crokodil.library.models import Post
from crokodil.library.tags import format_tags, parse_tags, tags_of

_AS_TEXT = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_AS_TEXT |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", **{c: f"\\{c}" for c in "&%$#_"}}
_LATEX = re.compile(r"[\\{}$~]|--|``")


def read(content: bytes) -> Iterator[Entry]:
    for block in parse_string(decode(content)).blocks:
        if isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = block.ignore_error_block or block
        if isinstance(block, model.Entry):
            yield or_skipped(block.key, partial(_link, block))
        elif isinstance(block, model.ParsingFailedBlock):
            yield Skipped(
                _("Line %d") % ((block.start_line or 0) + 1), _("This is not a whole BibTeX entry.")
            )


def _link(entry: model.Entry) -> Link:
    fields = {_name(field): str(field.value) for field in entry.fields}
    elsewhere = re.search(r"https?://[^\s{}]+", f"{fields.get('howpublished')} {fields.get('note')}")
    url = fields.get("url") or (elsewhere[0] if elsewhere else "")
    if not url:
        raise ValidationError(_("It has no web address."))
    keywords = _plain(fields.get("keywords", ""))
    url = clean_url(re.sub(r"\\([_%&#~])", r"\1", url.removeprefix(r"\url").strip('{}"')))
    title = _plain(fields.get("title", ""))
    draft = Draft.of(
        url,
        title="" if title == readable(url) else title,  # What we write for a post without one.
        note=_plain(fields.get("annote") or fields.get("annotation") or fields.get("note", "")),
        text=_plain(fields.get("abstract", "")),
        tags=parse_tags(keywords if "," in keywords else keywords.replace(";", ",")),
    )
    return Link(draft)


def _name(field: model.Field) -> str:
    """The parser takes a comment at the end of the line before for a part of it."""
    return re.split(r"[\r\n]", field.key)[-1].strip().lower()


def _plain(latex: str) -> str:
    if not _LATEX.search(latex):
        return latex
    # People write % and & bare, and would lose the rest of the line.
    latex = re.sub(r"(?<!\\)([%&])", r"\\\1", within(Post.MAX_NOTE, latex, gettext_noop("A field")))
    latex = latex.replace(_AS_TEXT["{"], r"\{").replace(_AS_TEXT["}"], r"\}")
    # pylatexenc drops the text of commands that it does not know, and makes ^ an accent.
    latex = re.sub(r"\\(?:text(?:tt|sf|up|md|normal)|mbox|href\{[^{}]*\})(?=\{)", "", latex)
    latex = latex.replace(_AS_TEXT["^"], "^")
    try:
        return str(LatexNodes2Text().latex_to_text(latex))
    except (RecursionError, LookupError, AttributeError, TypeError, ValueError):
        return latex


def _latex(text: str) -> str:
    """Empty braces keep two hyphens from becoming a dash, and two apostrophes a quotation mark."""
    return re.sub(r"([-'`])(?=\1)", r"\1{}", one_line(text).translate(str.maketrans(_AS_TEXT)))


def write(scope: Scope) -> Iterator[str]:
    for post in scope.posts():
        texts = {"title": str(post), "annote": post.note, "keywords": format_tags(tags_of(post))}
        fields = {name: _latex(text) for name, text in texts.items() if text}
        fields["title"] = f"{{{fields['title']}}}"  # Keeps its capitals.
        fields["url"] = re.sub(r"[\\{} ]", lambda found: f"%{ord(found[0]):02X}", post.url)
        fields["urldate"] = f"{post.saved_at:%Y-%m-%d}"
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        yield f"@misc{{{re.sub('[^a-z0-9]', '', post.site)}{post.pk},\n{body}}}\n\n"


FORMAT = Format(gettext_lazy("references (BibTeX)"), marked_by(rb"(\A|[\r\n])[ \t]*@[a-z]+\s*[{(]"), read)
WRITER = Writer(gettext_lazy("BibTeX, for a reference manager"), "bib", "application/x-bibtex", write)
