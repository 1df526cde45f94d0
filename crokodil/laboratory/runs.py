"""The ten best for each user, activity, text or used resource of some data, as the site would list them."""

from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.core.exceptions import ValidationError

from crokodil.core.commands import Progress
from crokodil.laboratory.catalogues import read_catalogue
from crokodil.laboratory.folders import Data
from crokodil.laboratory.reading import PostReader
from crokodil.laboratory.usage_logs import find_table, read_events
from recommender import learning
from recommender.blend import Recommender
from recommender.corpus import Post
from recommender.explore import ROUND_SIZE
from recommender.methods import SHIPPED, Recipe
from recommender.model import Model
from recommender.query import Query
from recommender.usage.similarities import rankings

_REPORTED_EVERY = 250


class Run(NamedTuple):
    query: str
    ranking: list[tuple[str, float]]


def rank_users(path: Path, method: str | None, read: PostReader, progress: Progress) -> Iterator[Run]:
    data = Data(path, read)
    train = data.folksonomy(data.posts("train"), "activity_train")
    recipe = SHIPPED
    if method is None:
        progress("Seeing whether other weights fit this data better")
        if (trial := learning.relearn(train)) and trial.wins:
            progress(f"They do: {trial.weights}")
            recipe = Recipe(trial.weights)
    recommender, names = Model.fit(train.posts).recommender(), {id: name for name, id in data.users.items()}
    for user in _counted(list(train.posts_of), progress):
        owned = train.owned(user)
        best = _best(recommender, train.user_query(user), owned, method or recipe)
        if method is None:  # As for a newcomer on the site.
            popular = (
                resource for resource in train.most_saved if resource not in owned and resource not in best
            )
            best |= dict.fromkeys(list(islice(popular, ROUND_SIZE - len(best))), 0.0)
        yield Run(names[user], [(data.resources[resource], score) for resource, score in best.items()])


def rank_activities(path: Path, method: str | None, read: PostReader, progress: Progress) -> Iterator[Run]:
    data = Data(path, read)
    train = data.folksonomy(data.posts("train"), "activity_train", every_resource=True)
    if not data.activities:
        raise ValidationError(f"{path} has no activities.csv.gz or activity_train.csv.gz with rows.")
    recommender = Model.fit(train.posts).recommender()
    names = {id: name for name, id in data.activities.items()}
    for activity in _counted(list(names), progress):
        best = _best(recommender, train.activity_query(activity), train.filed_in(activity), method or SHIPPED)
        yield Run(names[activity], [(data.resources[resource], score) for resource, score in best.items()])


def rank_similar(path: Path, method: str | None, read: PostReader, progress: Progress) -> Iterator[Run]:
    texts = dict(enumerate(read_catalogue(path)))
    posts = read([Post(id, None, id, text=f"{text.title}\n{text.text}") for id, text in texts.items()])
    recommender = Model.fit(posts).recommender()
    for resource in _counted(list(texts), progress):
        best = _best(recommender, Query(seeds={resource: 1}), (), method or SHIPPED)
        yield Run(texts[resource].id, [(texts[other].id, score) for other, score in best.items()])


def rank_usage(path: Path, method: str, progress: Progress) -> Iterator[Run]:
    if not (file := find_table(path, "events") if path.is_dir() else path):
        raise ValidationError(f"{path} has no events.csv.gz.")
    events = read_events(file, progress)
    progress(f"Read {len(events.log.users):,} events")
    for resource, best in rankings(events.log, method, ROUND_SIZE):
        yield Run(
            events.resources[resource], [(events.resources[other], round(score, 7)) for other, score in best]
        )


def _best(
    recommender: Recommender, query: Query, exclude: Collection[int], method: str | Recipe
) -> dict[int, float]:
    """A method that is asked for by name is given as it ranks, whether or not that can be explained."""
    if isinstance(method, Recipe):
        return {
            item.resource: item.score for item in recommender.recommend(query, exclude=exclude, method=method)
        }
    blend = recommender.blend(query, exclude=exclude, method=method)
    return {
        blend.resource_at(place): round(float(blend.totals[place]), 7) for place in blend.best(ROUND_SIZE)
    }


def _counted(queries: list[int], progress: Progress) -> Iterator[int]:
    for done, query in enumerate(queries):
        if done % _REPORTED_EVERY == 0:
            progress(f"{done} of {len(queries)} queries")
        yield query


TASKS = {"users": rank_users, "activities": rank_activities, "similar": rank_similar}
