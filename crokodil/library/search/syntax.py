"""What a learner types into the search box. Nothing is a syntax error: what is no operator is words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import cast

import regex
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.core.text import one_line, searchable, within
from crokodil.library.links import Kind
from crokodil.library.models import TagType
from crokodil.library.search import variants
from crokodil.library.search.conditions import STATES, Condition
from crokodil.library.search.terms import UNSPACED, folded, label_words, mark, spelt_words, term, words_in
from recommender.languages import chinese, german

MAX_QUERY = 300

_OPERATORS = "|".join([*TagType.values, "tag", "site", "by", "is"])
_QUOTES = '"“”„«»「」『』\uff02'
_TOKEN = re.compile(  # Signs may be full-width, as a Chinese keyboard types them.
    rf"(?P<minus>[-−\uff0d])?(?:(?P<hash>[#\uff03])|(?P<operator>{_OPERATORS})[:\uff1a] ?)?"
    rf"(?:[{_QUOTES}](?P<quoted>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}])?|(?P<bare>[^\s{_QUOTES}]+))",
    re.IGNORECASE,
)
_ADDRESS_START = re.compile(r"^(https?://)?(www\.)?", re.IGNORECASE)
_ADDRESS_OR_CODE = re.compile(r"\w[./@]\w|[\d_]")
_LETTERS = re.compile(r"[\w\u0300-\u036f]+")
_UNSPACED_RUN = regex.compile(rf"({UNSPACED}+)")
_KANJI_OR_KATAKANA = regex.compile(r"\p{Han}+|\p{Katakana}[\p{Katakana}\u3099\u309aー]*")
_LAST_LONG_VOWEL = re.compile("(?<=...)ー$")  # Words such as "computer" are written with and without it.
# A question should find a page whose title is only the answer's subject.
_FILLERS = frozenset(
    "a an and are at do does for how in is of on or the to was what when where which why".split()  # noqa: SIM905
)
# What an unfinished word may lack, if its stem is shorter than what has been typed.
_ENDINGS = "d e g l n r s t y al ed er ly ng nt on ss ty ent ess ion ity ment ness tion".split()  # noqa: SIM905
_KINDS = {"pptx": Kind.SLIDES, "docx": Kind.DOCUMENT}


@dataclass(frozen=True)
class Phrase:
    """Terms in a row, often only one."""

    terms: tuple[str, ...]
    is_prefix: bool = False  # Only for a single term.
    may_be_a_part: bool = False  # Of a German compound.

    @property
    def is_mark(self) -> bool:
        return self.terms[0].startswith("~")


@dataclass(frozen=True)
class Clause:
    """Met by a post that has any of the phrases or, if `excluded`, none."""

    phrases: tuple[Phrase, ...]
    excluded: bool = False
    word: str = ""  # If it is one unquoted word.
    is_filler: bool = False
    halves: tuple[Phrase, ...] = ()  # If it is a compound.


@dataclass(frozen=True)
class Query:
    clauses: tuple[Clause, ...] = ()
    conditions: tuple[tuple[Condition, ...], ...] = ()
    """Of each group, one must hold."""
    words: str = field(default="", compare=False)
    """What was typed, if it is nothing but words."""
    text: str = field(default="", compare=False)
    """What was typed, less its operators and what is excluded."""

    @property
    def is_question(self) -> bool:
        """Whether it is several plain words, which are then read as a whole. An address is one."""
        return " " in self.words or (len(self.clauses) > 1 and bool(_UNSPACED_RUN.search(self.words)))

    @property
    def required(self) -> list[Clause]:
        telling = [clause for clause in self.clauses if clause.excluded or not clause.is_filler]
        return telling if any(map(_is_text, telling)) else list(self.clauses)

    @property
    def ranked(self) -> list[Clause]:
        """Those that ask for text."""
        return list(filter(_is_text, self.clauses))

    def completed(self) -> "Query | None":
        """With its last word or tag taken as the start of one, if it can be."""
        *others, last = self.clauses or [Clause((), excluded=True)]
        if last.excluded or not (last.word or last.phrases[-1].is_mark):
            return None
        start = variants.without_article(searchable(last.word)) or last.phrases[-1].terms[-1]
        phrases = [*last.phrases, Phrase((start,), is_prefix=True)]
        if len(last.word) > 3:
            shorter = {term(last.word + ending) for ending in _ENDINGS}
            phrases += [Phrase((root,)) for root in sorted(shorter) if not root.startswith(start)]
        return replace(self, clauses=(*others, Clause(tuple(phrases), halves=last.halves)))

    def taken_apart(self) -> "Query | None":
        """With each compound also met by its two halves, if it has any."""
        clauses: list[Clause] = []
        for clause in self.clauses:
            clauses += [Clause((*clause.phrases, half)) for half in clause.halves] or [clause]
        return replace(self, clauses=tuple(clauses)) if any(each.halves for each in self.clauses) else None


def _is_text(clause: Clause) -> bool:
    return not clause.excluded and not all(phrase.is_mark for phrase in clause.phrases)


def parse(typed: str) -> Query:
    """Raises ValidationError only if it is too long, or joins with OR what cannot be joined."""
    groups: list[list[Clause | Condition]] = []
    joins = False
    for token in _TOKEN.finditer(within(MAX_QUERY, one_line(typed), gettext_noop("The search"))):
        if token[0] in ("OR", "or") and groups:
            joins = True
            continue
        for part in _parts(token):
            if joins and not (part.excluded or groups[-1][-1].excluded):
                groups[-1].append(part)
            else:
                groups.append([part])
            joins = False
    clauses, conditions = [], []
    for group in groups:
        if len(states := [part for part in group if isinstance(part, Condition)]) == len(group):
            conditions.append(tuple(states))
        elif states:
            raise ValidationError(_("OR cannot join “%s” with words, tags or kinds.") % states[0])
        else:
            clauses.append(_either(cast(list[Clause], group)))
    tokens = list(_TOKEN.finditer(typed))
    is_plain = not conditions and all(token[0] == token["bare"] != "OR" for token in tokens)
    texts = (token for token in tokens if not (token["minus"] or token["hash"] or token["operator"]))
    text = " ".join(token["quoted"] or token["bare"] or "" for token in texts)
    words = one_line(typed) if is_plain and clauses else ""
    return Query(_with_fillers(clauses), tuple(conditions), words, text)


def loose_words(typed: str) -> Iterator[re.Match[str]]:
    """Find the words that are not quoted, excluded, an operator's value or part of an address or a code."""
    for token in _TOKEN.finditer(typed):
        if token[0] == token["bare"] and not _ADDRESS_OR_CODE.search(token[0]):
            words = _LETTERS.finditer(typed, *token.span())
            yield from (word for word in words if not _UNSPACED_RUN.search(word[0]))


def _with_fillers(clauses: list[Clause]) -> tuple[Clause, ...]:
    """Words such as "die" and "war" are fillers only among German ones."""
    words = [clause.word for clause in clauses]
    is_german = not german.FUNCTION_WORDS.isdisjoint(words) and german.is_german(words)
    fillers = _FILLERS | german.FUNCTION_WORDS if is_german else _FILLERS
    return tuple(replace(clause, is_filler=True) if clause.word in fillers else clause for clause in clauses)


def _either(clauses: list[Clause]) -> Clause:
    phrases = tuple(phrase for clause in clauses for phrase in clause.phrases)
    return clauses[0] if len(clauses) == 1 else Clause(phrases)


def _parts(token: re.Match[str]) -> Iterator[Clause | Condition]:
    operator = "tag" if token["hash"] else (token["operator"] or "").lower()
    value, excluded = token["quoted"] or token["bare"] or "", bool(token["minus"])
    if operator == "by" or (operator == "is" and value.lower() in STATES):
        yield Condition(operator, value.lower(), excluded)
    else:
        for clause in _clauses(operator, value, is_whole=excluded or bool(token["closed"])):
            yield replace(clause, excluded=excluded)


def _clauses(operator: str, value: str, *, is_whole: bool) -> Iterator[Clause]:
    if operator and value:
        yield Clause((Phrase(_marks(operator, value)),))
    elif words := spelt_words(value := _ADDRESS_START.sub("", value) or value):
        if is_whole:
            yield Clause(_spellings(words[0]) if len(words) == 1 else (_phrase(value),))
            return
        for at, piece in enumerate(_UNSPACED_RUN.split(folded(value))):
            yield from _unspaced(piece) if at % 2 else map(_word, spelt_words(piece))


def _phrase(text: str) -> Phrase:
    words = spelt_words(text)
    return Phrase(tuple(map(term, words)), may_be_a_part=len(words) == 1 and german.may_be_a_part(words[0]))


def _spellings(word: str) -> tuple[Phrase, ...]:
    roots = dict.fromkeys(map(term, [word, *german.spellings(word), *variants.without_and(word)]))
    return tuple(Phrase((root,), may_be_a_part=german.may_be_a_part(word)) for root in roots)


def _word(word: str) -> Clause:
    halves = german.halves(word) or variants.code_parts(word)
    if "".join(halves) != word and not word.isalpha():
        halves = []
    return Clause(_spellings(word), word=word, halves=tuple(map(_phrase, halves)) if len(halves) > 1 else ())


def _unspaced(run: str) -> Iterator[Clause]:
    """Chinese is cut into words. In another script without spaces, the run is a phrase.

    Japanese writes its particles and endings in hiragana, so what lies between them are a run's halves.
    """
    if len(run) <= 2 or not chinese.HAN.fullmatch(run):
        words = [_LAST_LONG_VOWEL.sub("", word) for word in _KANJI_OR_KATAKANA.findall(run)]
        halves = () if words == [run] else tuple(map(_phrase, words))
        yield Clause((_phrase(run),), is_filler=len(run) <= 2 and chinese.is_function(run), halves=halves)
        return
    for word in chinese.words(run):
        halves = tuple(map(_phrase, chinese.halves(word.text)))
        yield Clause((_phrase(word.text),), is_filler=word.is_function, halves=halves)


def _marks(operator: str, value: str) -> tuple[str, ...]:
    if operator == "site":
        return (mark("site", words_in(re.split("[/:?]", _ADDRESS_START.sub("", value))[0])),)
    if operator in ("tag", TagType.TOPIC):
        return (mark("tag", label_words(value)),)
    if operator == "is":
        return (mark("is", label_words(_KINDS.get(value.lower(), value))),)
    return tuple(mark(operator, [word]) for word in label_words(value))
