"""The ways to write one word in Arabic and Japanese, and the parts of codes such as MPU6050.

Words are given as `core.text.searchable` leaves them, with their marks apart from their letters.
"""

import re

_KATAKANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_DIGITS = {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0) for digit in range(10)}
# Alef wasla, alef maqsura, Persian yeh and kaf, and teh marbuta; then tatweel, madda and the hamzas.
_ARABIC_LETTERS = {0x671: 0x627, 0x649: 0x64A, 0x6CC: 0x64A, 0x6A9: 0x643, 0x629: 0x647}
_ARABIC_MARKS = dict.fromkeys([0x640, 0x653, 0x654, 0x655, 0x670])
_UNIFIED = {**_KATAKANA, **_DIGITS, **_ARABIC_LETTERS, **_ARABIC_MARKS}
_AND = "\N{ARABIC LETTER WAW}"
_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=..)")
_ENDING = re.compile("(?<=...)(?:يات|يه|ات|ون|ين|ها|[هي])$")  # noqa: RUF001
_CODE = re.compile(r"[a-z]+[0-9]+(?:[a-z]+[0-9]*)?|[0-9]+[a-z]+[0-9]*")
_CODE_PART = re.compile(r"[a-z]{3,}|[0-9]{2,}")
_LONGEST_CODE, _SHORTEST_AFTER_AND = 16, 4


def unified(text: str) -> str:
    """Write katakana as hiragana, and each Arabic letter and digit in one form."""
    return text if text.isascii() else text.translate(_UNIFIED)


def without_article(word: str) -> str:
    """Unify a word, and drop an Arabic article with the conjunction or preposition that is joined to it."""
    return word if word.isascii() else _ARTICLE.sub("", unified(word)) or word


def root(word: str) -> str:
    """Also drop the commonest Arabic endings, as Larkey's light stemmer does."""
    return word if word.isascii() else _ENDING.sub("", without_article(word))


def code_parts(word: str) -> list[str]:
    """Return the longer runs of letters and of digits in a code. An id that mixes them more has none."""
    is_code = not word.isalpha() and len(word) <= _LONGEST_CODE and _CODE.fullmatch(word)
    return _CODE_PART.findall(word) if is_code else []


def without_and(word: str) -> list[str]:
    """Return what follows the first letter, if that may be the Arabic for "and"."""
    bare = without_article(word)
    return [bare[1:]] if bare.startswith(_AND) and len(bare) > _SHORTEST_AFTER_AND else []
