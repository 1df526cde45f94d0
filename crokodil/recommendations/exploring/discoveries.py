"""The items of a round that DBpedia leads to: from the pack's triples and, in time, from the endpoint."""

import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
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
from recommender.knowledge.annotation import Ranks
from recommender.knowledge.exploration import Finding
from recommender.knowledge.naming import misspelt_as, named_by
from recommender.knowledge.titles import normal_title
from recommender.query import Query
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

    @cached_property
    def explorer(self) -> Explorer:
        articles = {pk: article.title for pk, article in self._articles.items()}
        tools, query = self.learner.tools, self.query
        if query.topic and query.activity is None:
            query = replace(query, about=replace(query.about, concepts=self._topic_concepts()))
        return Explorer(self.learner.recommender, query, tools.reader, articles, self.latest)

    def _topic_concepts(self) -> Ranks:
        """A topic that the pack has no name for may be misspelt, or known to the endpoint."""
        pack, topic, found = self.learner.tools.pack, self.query.topic, self.query.about.concepts
        if pack is not None and named_by(pack, topic):
            return found
        guesses = [] if found or pack is None else misspelt_as(pack, topic)
        if self._live.is_used:
            guesses += [normal_title(topic), capwords(normal_title(topic))]
        return {**dict.fromkeys(guesses, 1.5 * max(found.values(), default=1)), **found}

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
        blocked = blocked_titles(self.learner.tools, {finding.title for finding in findings})
        found = self.explorer.discoveries(
            findings,
            exclude,
            lambda title: title not in blocked and ids_of(self.learner.tools, title).isdisjoint(exclude),
        )
        keys = {each.finding.title: self._key(each.finding.title) for each in found if each.resource is None}
        ids, picks = resources_for(keys.values()), dict[int, Pick]()
        for finding, resource, evidence in found:
            article = None if resource else self._article(finding)
            pk = resource or ids[keys[finding.title]]
            grounds = (ground_for(self.learner, self.query, evidence, seed_role),)
            picks.setdefault(pk, Pick(pk, round(finding.score, 6), grounds, {METHOD: 1.0}, article))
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
        starts, activity = self.explorer.starts, self.query.activity
        posts = Post.objects.filter(id__among=[start.post for start in starts.values() if start.post])
        shared = set(may_leave(posts, are_few=True).values_list("pk", flat=True))
        place = Activity.objects.filter(pk=activity or 0)
        is_topic_open = activity is None or shared_activities(place).filter(pk=activity).exists()

        def is_open(start: Start) -> bool:
            if start.anchor is None:
                return is_topic_open
            article = self._articles.get(start.anchor)
            return not article.is_confidential if article else start.post in shared

        return {title: start for title, start in starts.items() if is_open(start)}

    def _key(self, title: str) -> str:
        return match_key(self.learner.tools.url_of(title))

    def _article(self, finding: Finding) -> Article:
        summary, url = (
            Truncator(one_line(finding.summary)).chars(_SUMMARY),
            self.learner.tools.url_of(finding.title),
        )
        return Article(
            one_line(finding.title)[:_TITLE], url, summary, finding.path[0].title not in self._open_starts
        )
