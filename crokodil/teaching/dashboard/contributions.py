"""Who has filed what, in each group and in the class's own activities."""

from collections import defaultdict

from django.db.models import Count
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from crokodil.accounts.models import Group
from crokodil.library.models import Post, Tagging
from crokodil.teaching.dashboard.tables import Cell, Table, Value, learner_cells, link_cell
from crokodil.teaching.ledger import Ledger


def contributions(ledger: Ledger) -> Table:
    """Somebody who was moved out of a group keeps a row there for what they left."""
    filed = ledger.filings.values("post")
    tags = dict(Tagging.objects.filter(post__in=filed).values_list("post").annotate(Count("pk")))
    noted = set(Post.objects.filter(pk__in=filed).exclude(note="").values_list("pk", flat=True))
    work = {group: _posts_by_learner(ledger, group) for group in (*ledger.parts, ledger.group)}
    newest = [max(posts) for each in work.values() for posts in each.values() if posts]
    latest = {
        post.pk: post for post in Post.objects.filter(id__among=newest).only("resource", "title", "url")
    }

    names = learner_cells(ledger.group, ledger.members)
    rows: list[list[Value]] = []
    for group, by_learner in work.items():
        where = Cell(_("The whole class") if group == ledger.group else group.name, group.get_absolute_url())
        total = sum(map(len, by_learner.values()))
        for learner, posts in by_learner.items():
            share = round(100 * len(posts) / (total or 1))
            rows.append(
                [
                    names[learner],
                    where,
                    len(posts),
                    Cell(f"{share}%", percent=share),
                    sum(tags.get(pk, 0) for pk in posts),
                    len(posts & noted),
                    link_cell(latest.get(max(posts))) if posts else "",
                ]
            )
    return Table(
        "contributions",
        _("Who contributed what"),
        [
            _("Learner"),
            _("Group"),
            _("Links"),
            pgettext("part of a whole", "Share"),
            _("Tags"),
            _("Notes"),
            _("Latest link"),
        ],
        rows,
        empty=_("Nobody has joined yet. Give the class’s join code to your learners."),
        hint=_("What is filed now, whenever it was saved. A learner’s page lists all of theirs."),
    )


def _posts_by_learner(ledger: Ledger, group: Group) -> dict[int, set[int]]:
    posts = defaultdict(set)
    for top in ledger.tops[group.pk]:
        for filed in ledger.filed_below[top]:
            posts[filed.owner].add(filed.post)
    seated = set(ledger.seats[group.pk])
    return {pk: posts[pk] for pk in ledger.members if pk in seated or pk in posts}
