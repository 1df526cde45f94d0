"""Which concepts a typed topic names as a whole, as people type one."""

import re

from recommender.knowledge.pack import Pack
from recommender.knowledge.titles import plain_name
from recommender.rounds.questions import subject_words

NAMESAKES = 3
_WORD = re.compile(r"(\w+[+#]*)(?: (?:\d+|[ivx]+|\w)(?=\W*$))?", re.IGNORECASE)
"""With the number or letter that ends a name."""
_NUMERALS = {"1": "I", "2": "II", "3": "III"}


def named_by(pack: Pack, topic: str) -> list[str]:
    """Its commonest sense, and then other articles of that very name: "mercury" is a planet and a metal."""
    bare = re.sub(r"^(the|an?) ", "", topic.strip(" ?!."), flags=re.IGNORECASE)
    spellings = topic, bare, re.sub(r"(?<= )[123]$", lambda digit: _NUMERALS[digit[0]], bare)
    first, *others = next(filter(None, map(pack.senses, spellings)), [""])
    namesakes = [t for t in others if plain_name(t).casefold() == bare.casefold() and pack.is_article(t)]
    return [first, *namesakes][:NAMESAKES] if first else []


def named_in(pack: Pack, question: str) -> list[str]:
    """Find what a question names, as a whole or else without its frame."""
    return named_by(pack, question) or named_by(pack, subject_phrase(question))


def subject_phrase(question: str) -> str:
    """Cut a question down to its subject: "causes of world war 1" to "world war 1"."""
    weights = subject_words(question)
    main = [word for word in _WORD.finditer(question) if weights.get(word[1].lower()) == 1]
    return question[main[0].start() : main[-1].end()] if main else question
