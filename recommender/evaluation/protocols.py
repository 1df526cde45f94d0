"""The protocols by name: what each needs of the data, and running them on a sample."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple, TypeVar

from recommender.content.reading import Reader
from recommender.evaluation import simulation, splits, trials
from recommender.evaluation.folksonomy import Folksonomy
from recommender.evaluation.leave_out import LeaveOut
from recommender.evaluation.metrics import TOP
from recommender.evaluation.simulation import Exploring, Session, Simulation, Simulator
from recommender.evaluation.splits import Split
from recommender.evaluation.trials import Comparison, Method, Trial
from recommender.methods import SCORERS, SHIPPED, USAGE

T = TypeVar("T")
Progress = Callable[[str], None]
Simulations = Mapping[str, Simulation]

METHODS: dict[str, Method] = {"default": SHIPPED, **{name: name for name in SCORERS if name != USAGE}}
_PUBLISHED = ("popularity", "folkrank", "gfolkrank", "ascore", "grank", "ainheritscore", "rules")
USUAL_METHODS = ("default", *_PUBLISHED, "ease", "rp3beta", "content")
EXPLORING = {"default+dbpedia": Exploring(), "dbpedia": Exploring(alone=True)}
LEAST_OWNERS = 3
_REPORTED_EVERY = 50


class Protocol(NamedTuple):
    title: str
    summary: str
    sample: int
    """Unless another size is asked for."""


LITERAL, STRICT = "post-literal", "post-strict"
PROTOCOLS = {
    LITERAL: Protocol("LeavePostOut, literal", "One post is hidden at a time. Its filings stay.", 150),
    STRICT: Protocol("LeavePostOut, strict", "One post is hidden at a time, with its filings.", 150),
    "rt": Protocol("LeaveRTOut", "Every assignment of one tag to one resource is hidden at a time.", 100),
    "user-split": Protocol("Per-user time split", "Each user’s latest posts are hidden.", 400),
    "global-split": Protocol("Global time split", "All posts after one date are hidden.", 400),
    "activity-split": Protocol("Activity split", "Some of each activity’s resources are hidden.", 400),
    "rounds": Protocol("Five rounds", "A fifth of each user’s posts is hidden, and is all they like.", 60),
}


@dataclass(frozen=True)
class Dataset:
    whole: Folksonomy
    labels: Mapping[int, str] = field(default_factory=dict)
    """By tag."""
    splits: Mapping[str, Callable[[], Split]] = field(default_factory=dict)
    """Those that come with the data, by protocol. The activity split's `hidden` is by activity."""
    reader: Reader = field(default_factory=Reader)
    """What the posts were read with. If it has a pack, rounds are also run with DBpedia's discoveries."""


@dataclass(frozen=True)
class Settings:
    protocols: Sequence[str] = tuple(PROTOCOLS)
    methods: Sequence[str] = USUAL_METHODS
    by_tag: bool = False
    sample: int | None = None
    """None for each protocol's own size, and 0 for everything."""
    seed: int = 0
    rates_misses: bool = False


class Result(NamedTuple):
    protocol: str
    outcome: Comparison | Simulations | str
    """A string says why the protocol was skipped."""


class _InapplicableError(Exception):
    pass


def evaluate(dataset: Dataset, settings: Settings, progress: Progress = lambda _: None) -> Iterator[Result]:
    experiment = _Experiment(dataset, settings, progress)
    for name in PROTOCOLS:
        if name in settings.protocols:
            try:
                yield Result(name, experiment.run(name))
            except _InapplicableError as reason:
                yield Result(name, str(reason))


@dataclass(frozen=True)
class _Experiment:
    dataset: Dataset
    settings: Settings
    progress: Progress

    def run(self, name: str) -> Comparison | Simulations:
        if name in (LITERAL, STRICT):
            return self._leave_post_out(name)
        if name == "rt":
            return self._leave_rt_out(name)
        return self._rounds(name) if name == "rounds" else self._split(name)

    def _leave_post_out(self, name: str) -> Comparison:
        if name == LITERAL and STRICT in self.settings.protocols:
            _need(self.dataset.whole.activities.filings, "Nothing is filed, so it equals the strict form.")
        self._need_users()
        _need(self._leave_out.posts, "Nobody has used a tag.")
        posts = self._sample(name, self._leave_out.posts)
        return self._compare(self._leave_out.post_trials(posts, strict=name == STRICT), "MAP")

    def _leave_rt_out(self, name: str) -> Comparison:
        self._need_users()
        _need(self._leave_out.pairs, "Nobody has used a tag.")
        pairs = self._sample(name, list(self._leave_out.pairs))
        return self._compare(self._leave_out.pair_trials(pairs), "MAP")

    def _split(self, name: str) -> Comparison:
        split = self.dataset.splits[name]() if name in self.dataset.splits else self._made_split(name)
        is_by_activity = name == "activity-split"
        _need_hidden(split, "activities" if is_by_activity else "users")
        make = trials.for_activities if is_by_activity else trials.for_users
        return self._compare(make(split, self._sample(name, list(split.hidden))), f"nDCG@{TOP}")

    def _made_split(self, name: str) -> Split:
        _need(name != "activity-split", "It needs a folder with activity_train and activity_test.")
        self._need_users()
        whole = self.dataset.whole
        days = {post.day for post in whole.posts if post.user is not None}
        _need(len(days) > 1, "The posts have no times, or are all of one day.")
        return splits.by_user(whole) if name == "user-split" else splits.by_time(whole)

    def _rounds(self, name: str) -> Simulations:
        split = simulation.random_split(self.dataset.whole, self.settings.seed)
        _need_hidden(split, "users")
        simulator = Simulator(split, rates_misses=self.settings.rates_misses, reader=self.dataset.reader)
        methods: dict[str, Method | Exploring] = {method: METHODS[method] for method in self.settings.methods}
        if self.dataset.reader.pack is not None:
            methods |= EXPLORING
        sessions: dict[str, list[Session]] = {method: [] for method in methods}
        for user in self._sample(name, list(split.hidden)):
            for method, held in sessions.items():
                held.append(simulator.session(user, methods[method]))
        return {method: Simulation(held) for method, held in sessions.items()}

    @cached_property
    def _leave_out(self) -> LeaveOut:
        return LeaveOut(self.dataset.whole, self.dataset.labels, self.settings.by_tag, self.settings.seed)

    def _need_users(self) -> None:
        _need(
            len(self.dataset.whole.posts_of) >= LEAST_OWNERS, f"Fewer than {LEAST_OWNERS} users have posts."
        )

    def _compare(self, asked: Iterable[Trial], tested: str) -> Comparison:
        methods = {name: METHODS[name] for name in self.settings.methods}
        return trials.compare(asked, methods, seed=self.settings.seed, tested=tested)

    def _sample(self, name: str, items: Sequence[T]) -> Iterator[T]:
        """The same for the same seed, so that the two forms of LeavePostOut hide the same posts."""
        size = PROTOCOLS[name].sample if self.settings.sample is None else self.settings.sample
        drawn = Random(self.settings.seed).sample(items, min(size or len(items), len(items)))
        for done, item in enumerate(drawn):
            if done % _REPORTED_EVERY == 0:
                self.progress(f"{PROTOCOLS[name].title}: {done} of {len(drawn)}")
            yield item


def _need(condition: object, otherwise: str) -> None:
    if not condition:
        raise _InapplicableError(otherwise)


def _need_hidden(split: Split, owners: str) -> None:
    reason = f"Fewer than {LEAST_OWNERS} {owners} have a hidden resource that the rest of the data knows."
    _need(len(split.hidden) >= LEAST_OWNERS, reason)
