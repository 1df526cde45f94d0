"""The items of a round that Wikipedia gives: from the pack's index and triples and, in time, the endpoint."""

import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from string import capwords
from threading import Thread

from django.utils.text import Truncator

from crokodil.core.text import one_line
from crokodil.knowledge.outside import LiveDBpedia
from crokodil.knowledge.studies import Removed
from crokodil.knowledge.texts import may_leave, shared_activities
from crokodil.library.identities import resources_for
from crokodil.library.links import match_key
from crokodil.library.models import Activity, Post
from crokodil.recommendations.articles import Article, articles_among, blocked_titles, ids_of
from crokodil.recommendations.interests import Learner
from crokodil.recommendations.picks import Pick, Role, ground_for
from recommender.discovery import METHOD, Explorer, Start
from recommender.knowledge.exploration import Finding
from recommender.knowledge.naming import subject_phrase
from recommender.knowledge.titles import normal_title
from recommender.query import Query
from recommender.rounds.articles import ArticleSearch
from recommender.sources.service import ServiceError

logger = logging.getLogger(__name__)

_FAIR_CHANCE = 2  # Seconds. An endpoint that had less is not blamed for being late.
_SUMMARY, _TITLE = 400, 255


@dataclass
class Excursion:
    learner: Learner
    query: Query
    shown: Collection[int] = ()
    """In the exploration's earlier rounds."""
    latest: Collection[int] = ()
    went_without_endpoint: bool = False
    fits: dict[int, float] = field(default_factory=dict)
    """By resource, how well each pick answers the question."""

    @cached_property
    def explorer(self) -> Explorer:
        articles = {pk: article.title for pk, article in self._articles.items()}
        reader, query = self.learner.tools.reader, self.query
        search = ArticleSearch(reader, query) if query.topic else None
        guesses = self._guesses() if search and not search.named else []
        return Explorer(self.learner.recommender, query, reader, articles, self.latest, search, guesses)

    def _guesses(self) -> list[str]:
        """Spell a typed topic as a title, which the endpoint may know though the pack does not."""
        if self.query.activity is not None or not self._live.is_used:
            return []
        titles = map(normal_title, (self.query.topic, subject_phrase(self.query.topic)))
        return [spelling for title in titles for spelling in (title, capwords(title))]

    @cached_property
    def _articles(self) -> dict[int, Article]:
        """One that the learner has saved is a post like any other."""
        wanted = {*self.shown, *self.query.seeds, *self.query.dislikes}
        return articles_among(self.learner.user, wanted - self.learner.owned)

    @cached_property
    def _live(self) -> LiveDBpedia:
        return LiveDBpedia(self.learner.tools.services, self.learner.tools.edition)

    def picks(self, *, seed_role: Role, exclude: Collection[int], seconds: float) -> list[Pick]:
        """The endpoint is waited for that long."""
        if self.learner.tools.pack is None and not self._live.is_used:
            return []
        removed = Removed().everywhere
        findings = [found for found in self._findings(seconds) if found.avoids(removed)]
        tools, hits = self.learner.tools, self.explorer.hits
        is_topic_removed = any(map(self.explorer.is_named, removed))
        barred = blocked_titles(tools, {f.title for f in findings} | {hit.title for hit in hits}) | removed
        barred |= {hit.title for hit in hits if hit.like in removed or is_topic_removed}

        def is_new(title: str) -> bool:
            is_barred = title in barred or self.learner.has_dismissed(title)
            return not is_barred and ids_of(tools, title).isdisjoint(exclude)

        found = self.explorer.discoveries(findings, exclude, is_new)
        keys = {each.finding.title: self._key(each.finding.title) for each in found if each.resource is None}
        ids, picks = resources_for(keys.values()), dict[int, Pick]()
        for finding, resource, evidence, fit in found:
            article = None if resource else self._article(finding)
            pk = resource or ids[keys[finding.title]]
            grounds = (ground_for(self.learner, self.query, evidence, seed_role),)
            picks.setdefault(pk, Pick(pk, round(finding.score, 6), grounds, {METHOD: 1.0}, article))
            self.fits.setdefault(pk, fit)
        return [pick for pk, pick in picks.items() if pk not in exclude]  # An article may have been merged.

    def _findings(self, seconds: float) -> list[Finding]:
        """The endpoint is asked while the pack is. If it gets no further, its first hop counts."""
        deadline, answers = time.monotonic() + max(seconds, 0) + 0.1, list[list[Finding]]()
        explorer, graph = self.explorer, self.learner.tools.graph
        sent = self._open_starts if self._live.is_used else {}
        asking = Thread(target=self._ask, args=(sent, seconds, answers), daemon=True)
        if sent:
            asking.start()
        findings = explorer.findings(graph, explorer.starts) if graph else []
        if sent:
            asking.join(deadline - time.monotonic())
            self.went_without_endpoint = not answers
        if self.went_without_endpoint and seconds > _FAIR_CHANCE:
            self._live.leave_alone()
        return findings + (answers[-1] if answers else [])

    def _ask(self, starts: Mapping[str, Start], seconds: float, answers: list[list[Finding]]) -> None:
        graph = self._live.graph(seconds)
        try:
            answers.append(self.explorer.findings(graph, starts, hops=1))
            answers.append(self.explorer.findings(graph, starts))
        except ServiceError as error:
            logger.info("A round goes on without the DBpedia endpoint: %s", error)

    @cached_property
    def _open_starts(self) -> dict[str, Start]:
        """Those that may leave the machine: not the concepts of what the learner keeps to themselves."""
        if self.explorer.subject and not self._is_topic_open:
            return {}  # The topic has chosen among all the starts.
        starts = self.explorer.starts
        posts = Post.objects.filter(id__among=[start.post for start in starts.values() if start.post])
        shared = set(may_leave(posts, are_few=True).values_list("pk", flat=True))

        def is_open(start: Start) -> bool:
            if start.anchor is None:
                return self._is_topic_open
            article = self._articles.get(start.anchor)
            return not article.is_confidential if article else start.post in shared

        return {title: start for title, start in starts.items() if is_open(start)}

    @cached_property
    def _is_topic_open(self) -> bool:
        """Whether it was typed, or is a shared activity that is read with no unshared one above it."""
        if self.query.activity is None:
            return True
        read = place = Activity.objects.filter(pk=self.query.activity)
        if self.query.context:
            read = Activity.objects.visible_to(self.learner.user).at_or_above(place)
        return not read.exclude(pk__in=shared_activities(place).values("pk")).exists()

    def _key(self, title: str) -> str:
        return match_key(self.learner.tools.url_of(title))

    def _article(self, finding: Finding) -> Article:
        summary, url = (
            Truncator(one_line(finding.summary)).chars(_SUMMARY),
            self.learner.tools.url_of(finding.title),
        )
        is_open = finding.path[0].title in self._open_starts if len(finding.path) > 1 else self._is_topic_open
        return Article(one_line(finding.title)[:_TITLE], url, summary, not is_open)
