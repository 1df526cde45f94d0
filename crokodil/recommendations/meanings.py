"""Ranking a search as a round ranks its question, and adding the answers that lack some of its words."""

from dataclasses import replace

import numpy as np

from crokodil.knowledge.models import Services
from crokodil.library.listings import Listing
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import Results
from crokodil.library.search.syntax import Query
from crokodil.recommendations.interests import Learner
from recommender.query import Interest
from recommender.rounds import floor
from recommender.rounds.questions import subject_words, without_instructions
from recommender.words import split_words

ENOUGH = 10
"""A search for one word that finds fewer posts is filled up to this."""
_ADDED_TO_A_QUESTION = 20
_TRIED_FIRST, _CONSIDERED = 100, 5000


def may_add_to(results: Results) -> bool:
    """Only to plain words. Whoever types quotes, a minus or an operator wants just that."""
    if not (results.query.words and results.listing.is_whole):
        return False
    return results.query.is_question or (_room(results) > 0 and bool(Services.current().model_version))


def _room(results: Results) -> int:
    return _ADDED_TO_A_QUESTION if results.query.is_question else ENOUGH - len(results.listing.first)


def with_answers(learner: Learner, posts: PostQuerySet, results: Results) -> Results:
    """Add those of these posts that are above the floor, one for each resource that the words did not find.

    They follow the results for one word. For a question, all are ranked together.
    """
    if not may_add_to(results):
        return results
    ranking, found = _Ranking(learner, results.query), results.listing.first
    resources = dict(Post.objects.filter(id__among=found).values_list("pk", "resource"))
    answers = ranking.answers_among(posts.visible_to(learner.user))
    known = set(resources.values())
    added = Listing([pk for pk, resource in answers.items() if resource not in known])
    added = added.one_per_resource(learner.user)
    meant = added.first[: _room(results)]
    results = results._replace(listing=Listing([*found, *meant], others=added.others), meant=set(meant))
    if not results.query.is_question:
        return results
    resources |= answers
    ranked = sorted(results.listing.first, key=lambda pk: ranking.place_of(resources.get(pk)))
    listing = replace(results.listing, first=ranked)
    return results._replace(listing=listing, query=_subject_of(results.query)).led_by(results.pinned)


class _Ranking:
    """The resources that may fit a question, best first."""

    def __init__(self, learner: Learner, query: Query) -> None:
        recommender = learner.recommender
        corpus = recommender.corpus
        answers = recommender.content.answers(Interest(recommender.view, learner.topic(query.words)))
        fit, scores = answers.fit, np.nan_to_num(answers.scores().values, nan=-np.inf)
        # What is close to one word is shown apart and called so, and needs no good answer beside it.
        best = min(fit.max(initial=0), 1) if query.is_question else 1
        nodes = np.flatnonzero(floor.above_floor(fit, best))
        order = np.lexsort((corpus.node_keys[nodes], -fit[nodes].round(7), -scores[nodes].round(7)))
        self._fits = {corpus.id_of(node): fit[node] for node in nodes[order][:_CONSIDERED].tolist()}
        self._places = {resource: place for place, resource in enumerate(self._fits)}

    def place_of(self, resource: int | None) -> int:
        return self._places.get(resource or 0, len(self._places))

    def answers_among(self, posts: PostQuerySet) -> dict[int, int]:
        """Return the resource of each post that is above the floor, best first.

        A better answer that a filter leaves out, such as somebody else's, raises no floor for these.
        """
        rows = self._best_of(posts)
        fits = np.array([self._fits[resource] for _pk, resource in rows])
        is_shown = floor.above_floor(fits, fits.max(initial=1))
        shown = (row for row, is_above in zip(rows, is_shown, strict=True) if is_above)
        return dict(sorted(shown, key=lambda row: (self._places[row[1]], row[0])))

    def _best_of(self, posts: PostQuerySet) -> list[tuple[int, int]]:
        """Unless a filter leaves few, the very best are enough."""
        best, rows = list(self._fits), posts.values_list("pk", "resource")
        found = list(rows.filter(resource__id__among=best[:_TRIED_FIRST])) if best else []
        if len({resource for _pk, resource in found}) < _ADDED_TO_A_QUESTION and best[_TRIED_FIRST:]:
            found += rows.filter(resource__id__among=best[_TRIED_FIRST:])
        return found


def _subject_of(query: Query) -> Query:
    """Take all but a question's subject for fillers, so that only its subject is marked in the results."""
    subject = subject_words(without_instructions(query.words))
    wording = set(split_words(query.words)) - subject.keys()
    clauses = (replace(each, is_filler=True) if each.word in wording else each for each in query.clauses)
    return replace(query, clauses=tuple(clauses))
