"""The sentences with which texts answer a question. They are looked up when a reason is shown."""

from collections.abc import Collection, Mapping

from django.db.models.functions import Left

from crokodil.library.models import Post, PostText
from crokodil.recommendations.picks import Ground
from recommender.rounds.passages import SEARCHED, best_sentence
from recommender.scoring import Link

_SEEN_ON_A_CARD = 200


def quotes_for(grounds: Collection[Ground], visible: Mapping[int, Post]) -> dict[Ground, str]:
    """Find a sentence with the question's words for each ground that has one which its card does not show."""
    wanted = [ground for ground in grounds if ground.link == Link.WORDS and ground.anchor is None]
    if not (cited := {pk for ground in wanted for pk in ground.posts} & visible.keys()):
        return {}
    texts = PostText.objects.filter(post__id__among=cited).order_by("post", "origin")
    rows = list(texts.values_list("post", Left("text", SEARCHED)))
    quotes: dict[Ground, str] = {}
    for ground in wanted:
        for pk, text in rows:
            sentence = pk in ground.posts and best_sentence(text, ground.words)
            if sentence and sentence not in visible[pk].summary[:_SEEN_ON_A_CARD]:
                quotes.setdefault(ground, sentence)
    return quotes
