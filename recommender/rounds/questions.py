"""Telling the subject of a question or a task from its wording, in English and German."""

import re

from recommender.languages import german
from recommender.words import is_telling, split_words, stem

ASPECT_WEIGHT = 0.3
"""What a word such as "causes" weighs beside the subject whose causes are wanted."""
DETAIL_WEIGHT = 0.5
"""What a word of a task's description, or of the activities above it, weighs beside one of its name."""

_NUMBER = (
    r"(?:\d+|an?|one|two|three|four|five|six|ten|some|eine?[nmr]?|zwei|drei|vier|fünf|sechs|zehn)"
    r"(?:(?: or | to | oder | bis |[-–])(?:\d+|three|four|five|drei|vier|fünf))?"
)
_PIECE = (
    r"(?:talk|presentation|poster|essay|report|summary|slides?|slideshow|podcast|handout|leaflet|paragraph"
    r"|sources?|links?|articles?|websites?|videos?|information|info|facts"
    r"|referat|vortrag|präsentation|plakat|aufsatz|bericht|zusammenfassung|quellen?|informationen|infos)"
)
_DAY = r"(?:(?:mon|tues|wednes|thurs|fri)day|tomorrow|next \w+|(?:mon|diens|donners|frei)tag|mittwoch|morgen)"
_INSTRUCTIONS = re.compile(
    "|".join(
        rf"\b(?:{phrase})\b"
        for phrase in (
            rf"(?:work(?:ing)? )?in (?:small |your )?(?:groups|teams) of {_NUMBER}",
            r"(?:work(?:ing)? )?in your (?:group|team)",
            r"(?:^|(?<=[.!,] )|work(?:ing)? )in (?:small )?(?:groups|teams|pairs)",
            r"(?:work(?:ing)? )?(?:with (?:a|your) partner|on your own)",
            r"(?:arbeitet? )?(?:in (?:\w*gruppen|\w+arbeit)(?: zu \w+)?|zu (?:zweit|dritt|viert))",
            r"(?:prepare|make|create|write|give|design|produce|record|find|collect|save|use|cite|hand in"
            r"|erstellt?|erstelle|schreibt|schreibe|haltet|halte|findet|finde|sammelt|sammle|sucht|suche)"
            rf" (?:at least |mindestens )?(?:{_NUMBER} )?(?:[\w-]+ ){{0,2}}?{_PIECE}"
            r"(?: (?:on|about|über|zum thema))?",
            rf"(?:hand (?:it )?in |it is )?(?:due(?: on| by)?|by|until|bis(?: zum)?|abgabe:?) {_DAY}",
            r"(?:^|(?<=[.!,:] )|(?<=and )|(?<=und ))(?:please )?"
            r"(?:explain|describe|discuss|investigate|find out(?: about)?|read up on|tell me(?: about)?"
            r"|i (?:want|need) to (?:know|learn)(?: about)?|research(?= (?:how|why|what|the|whether))"
            r"|erkläre?t?|beschreibe?t?|recherchiere?t?|untersuche?t?|findet? heraus)",
            r"present (?:it|them|your \w+)(?: to the class| in class)?",
            r"for (?:kids|dummies|(?:my )?homework)|für kinder|einfach erklärt|simply explained",
        )
    ),
    re.IGNORECASE | re.MULTILINE,
)
_LEFT_OVER = re.compile(r"^(?:[ ,.:]|(?:and|und) )+|(?: (?:and|und))?(?: [,.])+| (?:and|und)$")
# These say something by themselves, as in "work and energy", but nothing in the frame of a question.
_FRAMES = re.compile(
    r"^((?:how|why) (?:do|does|did|is|are) .+) (?:works?|happen|made)\W*$"
    r"|^(what (?:does|do) .+) mean\W*$"
    r"|^wie funktionier\w+ (.+)|^was (?:bedeutet|passiert bei) (.+)",
    re.IGNORECASE | re.MULTILINE,
)
_ASPECTS = """
    advantages background bad basics benefits best cause causes cons consequences definition difference
    disadvantages effects examples facts good happen happened history impact important introduction know
    make makes meaning need overview part pros reasons results summary themes things timeline topic types
    assignment chapter exercise homework lesson project task week
    aufgabe hausaufgabe kapitel projekt stunde woche
    ursache ursachen folgen gründe auswirkungen vorteile nachteile beispiele einführung überblick verlauf
    entsteht entstehen unterschied bedeutung arten thema schlecht gut wichtig
"""
_ASPECT_STEMS = frozenset(map(stem, _ASPECTS.split()))
_BETWEEN_TOPICS = re.compile(r"[,;，、]| (?:or|oder|vs\.?|versus) ", re.IGNORECASE)
_MOST_LISTED, _LONGEST_LISTED = 5, 3
_ASKING = frozenset(["warum", "wieso", "weshalb", "wozu", "woher", "wann", "wer", "wie"])


def without_instructions(text: str) -> str:
    """Drop what tells a learner how to work, such as "In groups of three", unless that is all there is."""
    lines = (_INSTRUCTIONS.sub(" ", _INSTRUCTIONS.sub(" ", line).lstrip(" ,.:")) for line in text.split("\n"))
    kept = "\n".join(_LEFT_OVER.sub("", " ".join(line.split())) for line in lines)
    return kept if subject_words(kept) else text


def subject_words(question: str) -> dict[str, float]:
    """Weigh the words that say what a question is about, in lower case and in the order of the text.

    An aspect, such as "causes", weighs little, unless the question has nothing else.
    """
    unframed = _FRAMES.sub(lambda found: next(filter(None, found.groups())), question)
    words = [word for word in split_words(unframed) if is_telling(word) and word not in _ASKING]
    if words and _ASKING.intersection(question.lower().split()):
        words = [word for word in words if word not in german.FUNCTION_WORDS]
    weights = {word: ASPECT_WEIGHT if stem(word) in _ASPECT_STEMS else 1.0 for word in words}
    return weights if 1 in weights.values() else dict.fromkeys(weights, 1.0)


def listed_topics(topic: str) -> list[str]:
    """Split "python, roman empire" into topics of which one is enough. A sentence with commas is no list."""
    parts = _BETWEEN_TOPICS.split(topic.partition("\n")[0])
    is_list = 1 < len(parts) <= _MOST_LISTED and all(
        0 < len(part.split()) <= _LONGEST_LISTED for part in parts
    )
    return [part for part in parts if not _ASPECT_STEMS.issuperset(subject_stems(part))] if is_list else []


def subject_stems(topic: str, context: str = "") -> dict[str, float]:
    """Weigh the stems of a topic, whose first line is its name, and of the activities that it is part of.

    A name such as "Causes" has no subject of its own, so the details then count in full.
    """
    name, _, description = topic.partition("\n")
    named, details = subject_words(name), subject_words(f"{description}\n{context}")
    if details and _ASPECT_STEMS.issuperset(map(stem, named)):
        named, share = dict.fromkeys(named, ASPECT_WEIGHT), 1.0
    else:
        share = DETAIL_WEIGHT
    weights = {stem(word): share * weight for word, weight in details.items()}
    return weights | {stem(word): weight for word, weight in named.items()}
