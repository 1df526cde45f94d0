"""Other topics to try when a question has found nothing, or nothing that was liked."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from crokodil.core.text import caseless
from crokodil.knowledge.studies import Removed, main_concepts
from crokodil.library.models import Post, Tagging, TagType
from crokodil.recommendations.articles import blocked_titles
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.models import Exploration
from recommender.knowledge.naming import named_by
from recommender.rounds.questions import subject_words

_OFFERED, _TRIED, _NEAREST = 6, 10, 10


def alternatives_to(exploration: Exploration) -> list[str]:
    """Suggest other readings of a typed question, the subjects of what nearly fits it, and parts of it.

    Each has an article or leads to something that the learner sees and does not know yet.
    """
    if not (question := exploration.question):
        return []
    learner = Learner(exploration.learner)
    readings = _readings(learner, question)
    tried = {caseless(each): each for each in [*_nearby_subjects(learner, question), *_parts(question)]}
    for known in (question, *readings):
        tried.pop(caseless(known), None)
    fruitful = (topic for topic in islice(tried.values(), _TRIED) if _has_news(learner, topic))
    return [*readings, *islice(fruitful, _OFFERED - len(readings))]


def _readings(learner: Learner, question: str) -> list[str]:
    """Find the articles that share the question as their name: "mercury" is a planet and a metal."""
    pack = learner.tools.pack
    titles = [] if pack is None else named_by(pack, question)
    unwanted = Removed().everywhere | blocked_titles(learner.tools, titles)
    return [title for title in titles if title not in unwanted] if len(titles) > 1 else []


def _nearby_subjects(learner: Learner, question: str) -> list[str]:
    recommender = learner.recommender
    nearest = recommender.answers(learner.topic(question)).nearest(_NEAREST)
    ids = recommender.corpus.ids_of_posts(set(nearest) - learner.disliked.keys())
    posts = list(Post.objects.visible_to(learner.user).filter(id__among=ids).values_list("pk", flat=True))
    taggings = Tagging.objects.filter(post__id__among=posts).exclude(tag__type=TagType.GENRE)
    labels = Counter(taggings.order_by("label").values_list("label", flat=True))
    return [*(label for label, _count in labels.most_common(3)), *main_concepts(posts, 3)]


def _parts(question: str) -> Iterator[str]:
    return (word for word, weight in subject_words(question).items() if weight == 1)


def _has_news(learner: Learner, topic: str) -> bool:
    return bool(learner.recommender.recommend(learner.topic(topic), exclude=learner.known, limit=1))
