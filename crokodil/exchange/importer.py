"""Storing entries in somebody's library. Storing the same ones again adds nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line, paragraphs
from crokodil.core.turns import taking_turns
from crokodil.exchange.entries import Entry, Folder, Link, Remark, Skipped
from crokodil.library import writer
from crokodil.library.drafts import Draft
from crokodil.library.links import digest_of
from crokodil.library.models import Activity, Audience, Post
from crokodil.library.paths import PathFinder
from crokodil.library.posts import save_posts
from crokodil.library.tags import tags_of

BATCH = 300
"""Entries to a transaction: few enough that other people's saves do not wait long on SQLite."""
_REMARKS_KEPT = 100


@dataclass
class Summary:
    added: int = 0
    merged: int = 0
    skipped: int = 0
    remarks: list[list[str]] = field(default_factory=list)
    """Pairs of an entry and what was wrong with it, for the first hundred."""

    def remark(self, what: str, reason: str) -> None:
        if len(self.remarks) < _REMARKS_KEPT:
            self.remarks.append([one_line(what[:120]), one_line(reason)])

    def __str__(self) -> str:
        return _("%(added)d added, %(merged)d merged, %(skipped)d skipped.") % vars(self)


class Stored(NamedTuple):
    posts: list[tuple[Post, Post | None]]
    """Those that were added or changed, each with how it was before."""
    activities: list[int]
    """Those that were made."""


def batches(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    return taking_turns(entries[start : start + BATCH] for start in range(0, len(entries), BATCH))


@transaction.atomic
def store(owner: User, entries: Sequence[Entry], audience: str | None, summary: Summary) -> Stored:
    """Store one batch and add its outcome to the summary.

    New posts get `audience`, except that a link marked private stays so; without one, they get
    what the file says, or are private. A post that the owner already has keeps its audience.
    """
    writer.lock(owner)
    earlier = _Earlier(owner, [entry.draft.key for entry in entries if isinstance(entry, Link)])
    # The name of a folder is private too, so it goes into a shared activity only if sharing was chosen.
    avoid = earlier.shared_activities if audience in (None, Audience.PRIVATE) else set()
    finder = PathFinder(owner, own_only=True, avoid=avoid)
    drafts = []
    for entry in entries:
        match entry:
            case Skipped(what, reason):
                summary.skipped += 1
                summary.remark(what, reason)
            case Remark(what, reason):
                summary.remark(what, reason)
            case Folder(path, description, done) if not finder.sees(path):
                finder.find(path, description=paragraphs(description), done=done)
            case Link(draft, paths, remark):
                if remark:
                    summary.remark(draft.url, remark)
                chosen = draft.audience if draft.audience == Audience.PRIVATE else audience or draft.audience
                draft = replace(draft, audience=chosen or Audience.PRIVATE)
                filed = earlier.paths(draft.key, finder)
                wanted = (finder.find(path) for path in paths if tuple(map(caseless, path)) not in filed)
                draft = replace(draft, activities=frozenset(activity.pk for activity in wanted))
                drafts.append(earlier.discreet(draft, summary))
    before = {post.pk: post for post in earlier.posts.values()}
    changed = {}
    for post, created, refusal in save_posts(owner=owner, drafts=drafts):
        if post.pk not in before or post.revision != before[post.pk].revision:
            changed[post.pk] = post, before.get(post.pk)
        if refusal:
            summary.skipped += 1
            summary.remark(post.url, refusal)
        else:
            summary.added += created
            summary.merged += not created
    return Stored(list(changed.values()), finder.made)


class _Earlier:
    """The owner's posts at the addresses in a batch, including those that the batch itself makes."""

    def __init__(self, owner: User, keys: list[str]) -> None:
        posts = owner.posts.live().filter(resource__digest__in=map(digest_of, keys))
        self.posts = {post.resource.key: post for post in posts.for_display(owner).select_related("resource")}
        self.audiences = {key: post.audience for key, post in self.posts.items()}
        sharing = Activity.objects.reachable_by(owner).filter(
            Q(group__isnull=False) | Q(shares__isnull=False)
        )
        self.shared_activities = set(Activity.objects.at_or_below(sharing).values_list("pk", flat=True))

    def paths(self, key: str, finder: PathFinder) -> set[tuple[str, ...]]:
        filings = self.posts[key].filings.all() if key in self.posts else ()
        return {tuple(map(caseless, finder.forest.path(filing.activity_id))) for filing in filings}

    def discreet(self, draft: Draft, summary: Summary) -> Draft:
        """Keep an earlier post's audience, and add nothing to it that was meant for fewer people."""
        if draft.key not in self.audiences:
            self.audiences[draft.key] = draft.audience or Audience.PRIVATE
            return draft
        post = self.posts.get(draft.key)
        is_wider = self.audiences[draft.key] != Audience.narrowest(draft.audience, self.audiences[draft.key])
        if is_wider and self._seen_by_others(draft, post):
            known = {tag.identity for tag in tags_of(post)} if post else set()
            if draft.note not in (post.note if post else "") or {tag.identity for tag in draft.tags} - known:
                summary.remark(
                    draft.url,
                    _("More people see your post of this link, so its note and tags were left out."),
                )
            unshared = draft.activities - self.shared_activities
            draft = replace(draft, title="", note="", text="", tags=(), activities=unshared)
        return replace(draft, audience=None)

    def _seen_by_others(self, draft: Draft, post: Post | None) -> bool:
        if self.audiences[draft.key] != Audience.ACTIVITY or post is None:
            return True
        filed = draft.activities | {filing.activity_id for filing in post.filings.all()}
        return not filed.isdisjoint(self.shared_activities)
