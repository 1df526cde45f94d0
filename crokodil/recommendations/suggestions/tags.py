"""Tags for something that is being saved."""

from collections.abc import Iterable, Mapping

from django.db.models import Q

from crokodil.core.text import caseless
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.tagging import as_tags, chips, chips_of
from crokodil.knowledge.tools import Tools
from crokodil.library.models import Post, Tag
from crokodil.library.search.terms import terms_said, words_in
from crokodil.library.tag_uses import TagUse
from crokodil.library.tags import TypedTag
from crokodil.recommendations.suggestions.saving import Unsaved
from crokodil.recommendations.suggestions.spellings import counted_uses
from recommender.suggestions.tags import TagRanking
from recommender.words import is_telling, split_words

_CONSIDERED = 100
_PHRASE_WORDS, _PHRASES = 3, 600
_IN_FULL_TEXT = 0.3  # Against 1 for a tag that the title, note, address or description names.


def suggest_tags(unsaved: Unsaved, limit: int = 6) -> list[TagUse]:
    """Those that fit best or, if none does, a few of the commonest."""
    ranking, identities = TagRanking(unsaved.saving), {tag.identity for tag in unsaved.draft.tags}
    keys = {key for key, _type in identities} | _phrases(f"{unsaved.saving.text}\n{unsaved.full_text}")
    considered = Tag.objects.filter(Q(id__among=list(ranking.candidates(_CONSIDERED))) | Q(key__in=keys))
    rows = list(considered.values_list("pk", "key", "type"))
    given = [pk for pk, key, type in rows if (key, type) in identities]
    named = named_tags({pk: key for pk, key, _type in rows}, unsaved.saving.text, unsaved.full_text)
    best = ranking.best(named, given, limit) or ranking.commonest(given, limit // 2)
    return counted_uses(unsaved.viewer, best, unsaved.saving.recommender.corpus, ranking.posts)


def concept_tags(unsaved: Unsaved, suggested: Iterable[TagUse], limit: int = 4) -> list[TypedTag]:
    """From the page's concepts or, where none are known yet, from those in the form."""
    tools, resource = Tools(), unsaved.saving.resource or 0
    found = chips_of(Post.objects.visible_to(unsaved.viewer).filter(resource=resource), tools)
    if not found and tools.pack is not None:
        removed = Removed([resource]).of(resource)
        ranks = tools.reader.concepts(unsaved.saving.text, unsaved.full_text)
        found = chips([title for title in ranks if title not in removed], tools)
    return as_tags(found, [*unsaved.draft.tags, *(use.tag for use in suggested)])[:limit]


def named_tags(labels: Mapping[int, str], text: str, full_text: str = "") -> dict[int, float]:
    """Those whose words are all in a text, whatever their endings, each with a strength."""
    named = {}
    terms = {pk: terms_said(key) for pk, key in labels.items() if any(map(is_telling, words_in(key)))}
    for strength, said in ((_IN_FULL_TEXT, terms_said(full_text)), (1.0, terms_said(text))):
        named.update({pk: strength for pk in terms if terms[pk] <= said})
    return named


def _phrases(text: str) -> set[str]:
    """The runs of words at its start, and their parts, by which a rare tag is found."""
    words = [word.strip('.,;:!?()"“”') for word in caseless(text).split()[: _PHRASES // _PHRASE_WORDS]]
    lengths = range(1, _PHRASE_WORDS + 1)
    runs = {" ".join(words[start : start + length]) for start in range(len(words)) for length in lengths}
    return runs | set(map(caseless, split_words(text)[: _PHRASES // _PHRASE_WORDS]))
