"""The ways that learners take through the material."""

from functools import cached_property
from itertools import chain
from string import ascii_uppercase

import numpy as np
from django.utils.translation import gettext as _

from crokodil.library.models import Post
from crokodil.teaching.dashboard.tables import Table, Value, learner_cells, link_cell, text_of
from crokodil.teaching.ledger import Ledger
from crokodil.usage.relations import relations_of
from recommender.usage.paths import Company, Path, common_paths, going_alike
from recommender.usage.sessions import Sessions

PATHS, COMPANIES, GROUPS, GROUP_LINKS = 6, 12, 20, 12


class Routes:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._sessions = Sessions.of(ledger.trace.log())

    @cached_property
    def paths(self) -> list[Path]:
        return common_paths(self._sessions, limit=PATHS)

    @cached_property
    def companies(self) -> list[Company]:
        return going_alike(self._sessions, limit=COMPANIES)

    @cached_property
    def _groups(self) -> list[list[int]]:
        relations = relations_of(self._ledger.group)
        groups = relations.groups()[:GROUPS] if relations else []
        members = np.array(list(chain.from_iterable(groups)), np.int64)
        seen = set(members[self._ledger.are_open(members)].tolist())
        return [kept for group in groups if len(kept := [pk for pk in group if pk in seen]) > 1]

    @cached_property
    def posts(self) -> dict[int, Post]:
        lists = [*(path.resources for path in self.paths), *(each.resources for each in self.companies)]
        return self._ledger.posts_for([*chain(*lists, *(group[:GROUP_LINKS] for group in self._groups))])

    def titles(self, resources: tuple[int, ...] | list[int], between: str = "; ") -> str:
        return between.join(link_cell(self.posts.get(pk)).text for pk in resources)

    def path_table(self) -> Table:
        rows: list[list[Value]] = [
            [name, self.titles(path.resources, " → "), len(path.learners), path.times]
            for name, path in zip(ascii_uppercase, self.paths, strict=False)
        ]
        return Table(
            "paths",
            _("Common paths"),
            [_("Path"), _("Links, in order"), _("Learners"), _("Times")],
            rows,
            empty=_("No two learners have opened the same links in turn in this period."),
            hint=_("Links that were opened or saved one after the other, in one sitting."),
        )

    def company_table(self) -> Table:
        names = learner_cells(self._ledger.group, self._ledger.learners)
        rows: list[list[Value]] = [
            [
                ", ".join(text_of(name) for pk, name in names.items() if pk in company.learners),
                self.titles(company.resources),
            ]
            for company in self.companies
        ]
        return Table(
            "alike",
            _("Learners who take similar paths"),
            [_("Learners"), _("What sets them apart")],
            rows,
            empty=_("No learners stand out from the class by the ways that they take."),
            hint=_("They make the same moves from link to link, which most others do not."),
        )

    def group_table(self) -> Table:
        rows: list[list[Value]] = [
            [link_cell(self.posts.get(group[0])), len(group), self.titles(group[1:GROUP_LINKS])]
            for group in self._groups
        ]
        return Table(
            "topic-groups",
            _("Topic groups"),
            [_("Most used link"), _("Links"), _("The next most used")],
            rows,
            empty=_("Too little use so far. Links that you did not file or pin need five learners."),
            hint=_("Links that the class uses together, whatever the period."),
        )
