"""Correcting what a learner types, in a search or as a topic, to words that they may see."""

from functools import reduce
from operator import or_

from django.db.models import Q

from crokodil.accounts.models import User
from crokodil.library.models import Post, PostText, Tagging
from crokodil.library.search.results import matching
from crokodil.library.search.syntax import MAX_QUERY, loose_words
from crokodil.recommendations.interests import Learner
from recommender.spelling import Speller, may_be_misspelt

_MOST_CORRECTED, _POSTS_READ = 6, 50


def correct_spelling(learner: Learner, typed: str) -> str:
    """Return the text with its misspellings corrected, or "" if it has none.

    What is in quotes or belongs to an operator stays, as does a word that a dictionary or a visible post has.
    """
    pack, speller, corrected = learner.tools.pack, None, typed
    suspects = [found for found in loose_words(typed) if may_be_misspelt(found[0], pack)]
    for found in reversed(suspects[:_MOST_CORRECTED]):
        word = found[0].lower()
        if _is_in_a_post(learner.user, word):
            continue
        speller = speller or Speller(learner.recommender.corpus, pack)
        if (better := speller.correct(word)) != word:
            better = better.capitalize() if found[0].istitle() else better
            corrected = corrected[: found.start()] + better + corrected[found.end() :]
    return corrected if corrected != typed and len(corrected) <= MAX_QUERY else ""


def _is_in_a_post(viewer: User, word: str) -> bool:
    """The index has only stems, and the recommender only the commonest words of a long text."""
    stemmed = matching(viewer, Post.objects.visible_to(viewer), f'"{word}"').order_by("-pk")
    posts, whole = list(stemmed.values_list("pk", flat=True)[:_POSTS_READ]), f"(^|[^a-z]){word}([^a-z]|$)"
    fields = (Q(**{f"{field}__iregex": whole}) for field in ("title", "note", "description", "url"))
    return bool(posts) and (
        Post.objects.filter(reduce(or_, fields), id__among=posts).exists()
        or Tagging.objects.filter(post__id__among=posts, label__iregex=whole).exists()
        or PostText.objects.filter(post__id__among=posts, text__icontains=word, text__iregex=whole).exists()
    )
