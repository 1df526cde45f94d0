"""Chinese words, as jieba's dictionary cuts them out of text that has no spaces."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from stop_words import get_stop_words

HAN = re.compile("([\u3400-\u4dbf\u4e00-\u9fff]+)")

# jieba's tags for pronouns, conjunctions, prepositions, particles, interjections and adverbs. Of single
# characters, also for positions, numerals and measure words.
_FUNCTION_TAGS, _FUNCTION_TAGS_ALONE = "rcpuyed", "fmq"
# Light verbs, which the tags do not tell from others, and traditional forms, which jieba does not know.
_FUNCTION_WORDS = frozenset(get_stop_words("zh")) - {"人"} | frozenset(
    """
    会 能 要 叫 做 叫做 可以 能够 进行 没有 应该 需要 时候 一个 一些 一种 多少 请问 是不是 有没有
    會 這 個 們 嗎 與 為 麼 什麼 甚麼 怎麼 怎樣 為什麼 我們 他們 這個 一個 沒有 進行
    """.split()  # noqa: SIM905
)
_JOINS = re.compile("([的和与與是在了])")
_QUESTIONS = re.compile("(为什么|什么样|什么|怎么样|怎么|怎样|如何|哪些|為什麼|[什甚怎]麼)")


class Word(NamedTuple):
    text: str
    is_function: bool
    is_noun: bool


def words(run: str) -> Iterator[Word]:
    """Of a run of Han characters, in order. Two that are left over side by side are taken for one word."""
    for is_single, group in groupby(_cut(run), lambda word: len(word.text) == 1 and not word.is_function):
        found = list(group)
        yield from [_word(found[0].text + found[1].text)] if is_single and len(found) == 2 else found


def _cut(run: str) -> Iterator[Word]:
    import rjieba  # It takes 35 MB, which a site without Chinese is spared.

    for piece in _QUESTIONS.split(run):
        for text in rjieba.cut(piece):
            # A word that is not in the dictionary is a guess, which may have swallowed a particle.
            yield from map(_word, [text] if _is_listed(text) else filter(None, _JOINS.split(text)))


def telling_words(run: str) -> Iterator[str]:
    """Each with its parts. Like a single letter, a single character says little, unless it is a noun."""
    for word in words(run):
        if not word.is_function and (len(word.text) > 1 or word.is_noun):
            yield word.text
            yield from parts(word.text)


@lru_cache(maxsize=100_000)
def _word(text: str) -> Word:
    import rjieba

    tag = rjieba.tag(text, False)[0][1][0] if _is_listed(text) else "x"
    is_function = tag in _FUNCTION_TAGS or (len(text) == 1 and tag in _FUNCTION_TAGS_ALONE)
    return Word(text, is_function or text in _FUNCTION_WORDS, tag not in "va")


@lru_cache(maxsize=100_000)
def _is_listed(text: str) -> bool:
    import rjieba

    return len(rjieba.cut(text, False)) == 1


def is_function(word: str) -> bool:
    return bool(HAN.fullmatch(word)) and _word(word).is_function


def halves(word: str) -> list[str]:
    """The two words that make up a long one, such as 细胞 and 分裂, or none."""
    cuts = ([word[:at], word[at:]] for at in range(2, len(word) - 1))
    return next((cut for cut in cuts if all(map(_is_listed, cut))), [])


@lru_cache(maxsize=100_000)
def parts(word: str) -> tuple[str, ...]:
    """Its halves or, of three characters, the word in them: 细胞 in 细胞核. They never overlap."""
    found = [*filter(_is_listed, (word[:2], word[1:]))][:1] if len(word) == 3 else halves(word)
    return tuple(each for part in found if not _word(part).is_function for each in (part, *parts(part)))
