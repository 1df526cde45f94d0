"""Relations from usage on the Wikispeedia games and the Moodle logs, through the site's code.

    python -m benchmarks.usage_quality [relations] [next] [blend] [speed] [index]

Constants were chosen on the parts named "tuning" only.
"""

import itertools
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.live_site import DATA
from benchmarks.offline import ndcg_at_10, set_up_django, with_error
from recommender.blend import Recommender
from recommender.corpus import Post
from recommender.evaluation.usage import moves
from recommender.evaluation.usage.experiments import Study, places_of_groups
from recommender.evaluation.usage.groups import grouping
from recommender.evaluation.usage.metadata import Description, Metadata
from recommender.methods import SHIPPED, USAGE
from recommender.model import Model
from recommender.query import Query
from recommender.sparse import Floats
from recommender.usage.nearest import strongest
from recommender.usage.paths import common_paths, going_alike
from recommender.usage.relations import MIN_LEARNERS, Relations
from recommender.usage.sessions import Log, Sessions, changes, steps
from recommender.usage.space import Space

MID_2012, YEAR_2013, END = (
    int(datetime(*month, 1, tzinfo=UTC).timestamp()) for month in ((2012, 7), (2013, 1), (2014, 1))
)
PERIODS = {"tuning": (MID_2012, YEAR_2013), "held out": (YEAR_2013, END)}
FACTORS = 0, 0.25, 0.5, 1, 2, 4


@cache
def study(name: str) -> Study:
    from crokodil.laboratory.usage_logs import read_study

    return read_study(DATA / name, print)


def relations() -> None:
    [log], described = study("wikispeedia").logs, study("wikispeedia").descriptions
    for name, each in (("games", log), ("one-hour sessions", replace(log, tasks=None))):
        fitted = Relations.fit(each)
        categories = {id: described[id].categories for id in fitted.resources.tolist()}
        shares = [
            sum(bool(own & categories[other]) for other, _ in fitted.used_with(id)[:10]) / 10
            for id, own in categories.items()
        ]
        halves = {"all": shares, "tuning": shares[::2], "held out": shares[1::2]}
        print(f"P@10, {name}:", ", ".join(f"{half} {with_error(part)}" for half, part in halves.items()))
        found = grouping(places_of_groups(fitted), Metadata.of(described, fitted.resources))
        print(f"Groups, {name}: {found.groups}, lift {found.lift:.1f}, coverage {found.coverage:.1%}")


def next_resource() -> None:
    [log], courses = study("wikispeedia").logs, study("moodle").logs
    for name, form in moves.FORMS.items():
        for period, (cut, end) in PERIODS.items():
            _print_ranks(
                f"Wikispeedia, {name}, {period}", [moves.after_a_cut(log.take(log.seconds < end), cut, form)]
            )
        ranks = [moves.day_by_day(course, form) for course in courses]
        for part, chosen in (("all", ranks), ("tuning", ranks[::2]), ("held out", ranks[1::2])):
            _print_ranks(f"Moodle, {name}, {part}", chosen)


def _print_ranks(name: str, parts: list[Floats]) -> None:
    ranks = np.concatenate(parts)
    print(f"{name}: HR@10 {with_error(ranks > 0)}, MRR@10 {ranks.mean():.3f}, {len(ranks):,} moves")


class Game(NamedTuple):
    articles: list[int]
    day: int


class Case(NamedTuple):
    query: Query
    exclude: Collection[int]
    hidden: Collection[int]


def blend() -> None:
    """Articles are a catalogue, and a player's posts are the articles on which their games ended.

    Usage is fitted before the period. The last game of each player who played in it is hidden.
    """
    [log], described = study("wikispeedia").logs, study("wikispeedia").descriptions
    print(f"nDCG@10 with the weight of usage times {FACTORS}")
    for period, (cut, end) in PERIODS.items():
        games, usage = _games(log.take(log.seconds < end)), [Relations.fit(log.take(log.seconds < cut))]
        asked = [u for u, own in games.items() if len(own) > 1 and own[-1].day >= cut // moves.DAY]
        hidden = {user: games[user].pop().articles for user in asked}
        recommender, scores = Model.fit(_posts(games, described)).recommender(), defaultdict[str, list](list)
        for user, articles in hidden.items():
            if len(articles) >= 4:
                own, learner = {game.articles[-1] for game in games[user]}, Query(learner=user, usage=usage)
                for name, case in _cases(learner, own, articles, described).items():
                    scores[name] += [_by_factor(recommender, case)] if case.hidden else []
        for name, found in scores.items():
            gain = with_error([each[FACTORS.index(1)] - each[0] for each in found])
            print(f"{period}, {name} ({len(found)}): {np.mean(found, axis=0).round(3)}, gain {gain}")


def _games(log: Log) -> dict[int, list[Game]]:
    events, numbers = steps(log)
    games = defaultdict(list)
    for game in np.split(events, np.flatnonzero(changes(numbers))[1:]):
        articles = list(dict.fromkeys(log.resources[game].tolist()))
        games[int(log.users[game[0]])].append(Game(articles, int(log.seconds[game[0]]) // moves.DAY))
    return games


def _posts(games: Mapping[int, list[Game]], described: Mapping[int, Description]) -> Iterator[Post]:
    """Terms with a space are categories, which the catalogue must not give away."""
    ids = itertools.count()
    for article, each in described.items():
        yield Post(next(ids), None, article, text=" ".join(sorted(t for t in each.terms if " " not in t)))
    for user, own in games.items():
        for article, day in {game.articles[-1]: game.day for game in own}.items():
            yield Post(next(ids), user, article, day=day)


def _cases(
    learner: Query, own: set[int], game: list[int], described: Mapping[int, Description]
) -> dict[str, Case]:
    begun, rest = game[: len(game) // 2], game[len(game) // 2 :]
    seed, sitting = begun[-1], replace(learner, sitting=begun)
    alike = {id for id, each in described.items() if each.categories & described[seed].categories}
    subject = Query(seeds={seed: 1}, usage=learner.usage)
    return {
        "a learner, the next game": Case(learner, own, set(game) - own),
        "a learner in a sitting, its rest": Case(sitting, {*own, *begun}, set(rest) - own),
        "an article, the game's rest": Case(subject, (), rest),
        "an article, its category": Case(subject, (), alike - {seed}),
    }


def _by_factor(recommender: Recommender, case: Case) -> list[float]:
    is_for_learner, people = case.query.learner is not None, recommender.view.people
    weights = SHIPPED.weights(is_for_learner=is_for_learner, people=people, has_usage=True)
    blended, found = recommender.blend(case.query, exclude=case.exclude, method=weights), []
    for factor in FACTORS:
        blended.totals = (
            np.array(list({**weights, USAGE: factor * weights[USAGE]}.values())) @ blended.strengths
        )
        found.append(ndcg_at_10([blended.resource_at(place) for place in blended.best(10)], case.hidden))
    return found


def _site(random: np.random.Generator) -> Log:
    """Eleven copies of the games, linked by giving one event in 200 to another copy."""
    [log] = study("wikispeedia").logs
    copies = np.repeat(np.arange(11), len(log.users))
    homes = np.where(random.random(len(copies)) < 0.005, random.integers(11, size=len(copies)), copies)
    users, articles, seconds = (np.tile(column, 11) for column in (log.users, log.resources, log.seconds))
    return Log(users * 11 + copies, articles * 11 + homes, seconds)


def index() -> None:
    """The index against comparing all pairs: on the games, and on eleven copies of them."""
    [games] = study("wikispeedia").logs
    for log in (games, _site(np.random.default_rng(0))):
        space, found, seconds = Space(Sessions.of(log.supported(MIN_LEARNERS))), [], []
        for search in (space.exact, space.indexed):
            began = time.process_time()
            found.append(strongest(search(), 10).astype(bool))
            seconds.append(f"{time.process_time() - began:.1f} s")
        share = found[0].multiply(found[1]).nnz / found[0].nnz
        print(f"{len(space.parts):,} resources: {' or '.join(seconds)}; {share:.1%} of the top ten found")


def speed() -> None:
    site = _site(random := np.random.default_rng(0))
    small, large = (_class(random, events) for events in (10_000, 100_000))
    jobs = {
        "A class, 10,000 events": lambda: len(Relations.fit(small)),
        "Paths and companies, 100,000 events": lambda: (
            len(common_paths(sessions := Sessions.of(large), limit=8)) + len(going_alike(sessions, limit=8))
        ),
        f"A site, {len(site.users):,} events": lambda: len(Relations.fit(site)),
    }
    for name, job in jobs.items():
        began, count = time.process_time(), job()
        print(f"{name}: {time.process_time() - began:.3f} s for {count:,}", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def _class(random: np.random.Generator, events: int) -> Log:
    """300 learners wander through 200 resources, in sittings of ten events."""
    sittings = np.arange(events) // 10
    places = (
        random.integers(200, size=events)[sittings] + np.cumsum(random.integers(-2, 4, size=events))
    ) % 200
    return Log(random.integers(300, size=events)[sittings], places, sittings * 7200 + np.arange(events) % 10)


PARTS = {"relations": relations, "next": next_resource, "blend": blend, "speed": speed, "index": index}

if __name__ == "__main__":
    set_up_django()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
