"""Storing entries in somebody's library. Storing the same ones again adds nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from crokodil.accounts.models import User
from crokodil.core.text import caseless, one_line, paragraphs
from crokodil.enrichment import uploads
from crokodil.enrichment.models import Upload
from crokodil.exchange import kept_pages
from crokodil.exchange.entries import Entry, Folder, Link, Remark, Skipped
from crokodil.exchange.kept_pages import KeptPage
from crokodil.exchange.statistics import Statistics
from crokodil.library import writer
from crokodil.library.changes import Change
from crokodil.library.drafts import Draft
from crokodil.library.links import with_anonymous_links
from crokodil.library.models import Activity, Audience, Post
from crokodil.library.paths import Path, PathFinder
from crokodil.library.posts import Batch, Saved
from crokodil.library.search.terms import terms_in

BATCH = 3000
"""Entries to a transaction: few enough that other people's saves do not wait long on SQLite."""
_BATCH_CHARACTERS = 1_000_000
_REMARKS_KEPT = 100


@dataclass
class Summary:
    added: int = 0
    merged: int = 0
    skipped: int = 0
    remarks: list[list[str]] = field(default_factory=list)
    """Pairs of an entry and what was wrong with it, for the first hundred."""

    def note(self, problem: Skipped | Remark) -> None:
        self.skipped += isinstance(problem, Skipped)
        if len(self.remarks) < _REMARKS_KEPT:
            self.remarks.append([one_line(problem.what[:120]), one_line(problem.reason)])

    def count(self, saved: Saved) -> None:
        if saved.refusal:
            self.note(Skipped(saved.post.url, saved.refusal))
        else:
            self.added += saved.created
            self.merged += not saved.created

    def __str__(self) -> str:
        return _("%(added)d added, %(merged)d merged, %(skipped)d skipped.") % vars(self)


class Stored(NamedTuple):
    posts: list[tuple[Post, dict[str, Any] | None]]
    """Those that were added or changed, each with what it held before."""
    activities: list[Activity]
    """Those that were made."""


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """The entries for each transaction. Long texts and files make one shorter."""
    batch, characters = [], 0
    for entry in entries:
        batch.append(entry)
        if isinstance(entry, Link):
            characters += len(entry.draft.text) + len(entry.draft.note)
            characters += len(entry.file.content) // 30 + 10_000 if entry.file else 0
            characters += len(entry.page.text) if entry.page else 0
        if len(batch) == BATCH or characters > _BATCH_CHARACTERS:
            yield _looked_up(batch)
            batch, characters = [], 0
    if batch:
        yield _looked_up(batch)


def _looked_up(batch: list[Entry]) -> list[Entry]:
    """A word's terms are slow to find and then remembered, so that is done before other writers wait.

    The writer splits the texts again, since what it indexes depends on the posts that they merge into.
    """
    words: set[str] = set()
    for draft in (entry.draft for entry in batch if isinstance(entry, Link)):
        words.update(f"{draft.title} {draft.note} {draft.text}".split(), (tag.label for tag in draft.tags))
    terms_in(" ".join(words))
    return batch


class Importer:
    """Stores one file's entries, a batch at a time.

    New posts get `audience`, except that a link marked private stays so; without one, they get
    what the file says, or are private. A post that the owner already has keeps its audience.
    """

    def __init__(self, owner: User, audience: str | None) -> None:
        self._owner, self._audience = owner, audience
        self._shared: set[int] = set()
        self._statistics = Statistics()
        self._finder: PathFinder | None = None

    @transaction.atomic
    def store(self, entries: Sequence[Entry], summary: Summary) -> Stored:
        """Store one batch and add its outcome to the summary."""
        writer.lock(self._owner)
        finder = self._current_finder()
        batch = Batch(self._owner, (entry.draft.key for entry in entries if isinstance(entry, Link)))
        before: dict[int, dict[str, Any]] = {}
        files: list[tuple[Saved, uploads.File]] = []
        pages: list[tuple[Saved, KeptPage]] = []
        for entry in entries:
            match entry:
                case Link(draft, paths, file, page):
                    earlier = batch.earlier(draft.key)
                    if earlier and earlier.post.pk and earlier.post.pk not in before:
                        before[earlier.post.pk] = _contents(earlier)
                    draft = self._placed(draft, paths, earlier, finder)
                    if earlier and self._would_expose(draft, earlier):
                        draft, page = self._discreet(draft, earlier, summary), None
                    saved = batch.add(draft._replace(audience=None) if earlier else draft)
                    summary.count(saved)
                    if file:
                        files.append((saved, file))
                    if page:
                        pages.append((saved, page))
                case Folder(path, description, done) if not finder.sees(path):
                    finder.find(path, description=with_anonymous_links(paragraphs(description)), done=done)
                case Skipped() | Remark():
                    summary.note(entry)
        written = batch.write()
        kept_pages.restore(self._owner, {saved.post.pk: page for saved, page in pages})
        for saved, file in files:
            _attach(saved.post, file, summary, is_new=saved.created)
        self._statistics.note(len(written))
        made, finder.made = finder.made, []
        return Stored([(post, before.get(post.pk)) for post in written], made)

    def _current_finder(self) -> PathFinder:
        """That of the last batch, unless activities were added, deleted or shared since."""
        visible = Activity.objects.visible_to(self._owner)
        sharing = Activity.objects.reachable_by(self._owner).filter(
            Q(group__isnull=False) | Q(shares__isnull=False)
        )
        shared = set(Activity.objects.at_or_below(sharing).values_list("pk", flat=True))
        ids = set(visible.values_list("pk", flat=True))
        if self._finder is None or shared != self._shared or ids != self._finder.forest.ids():
            # A folder's name is private too, so it goes into a shared activity only if sharing was chosen.
            avoid = shared if self._audience in (None, Audience.PRIVATE) else set()
            self._finder, self._shared = PathFinder(self._owner, own_only=True, avoid=avoid), shared
        return self._finder

    def _placed(
        self,
        draft: Draft,
        paths: Sequence[Path],
        earlier: Change | None,
        finder: PathFinder,
    ) -> Draft:
        """With its audience and its activities."""
        chosen = draft.audience if draft.audience == Audience.PRIVATE else self._audience or draft.audience
        if earlier:
            forest = finder.forest
            filed = {tuple(map(caseless, forest.path(pk))) for pk in earlier.activities if pk in forest}
            paths = [path for path in paths if tuple(map(caseless, path)) not in filed]
        activities = frozenset([finder.find(path).pk for path in paths])
        return draft._replace(audience=chosen or Audience.PRIVATE, activities=activities)

    def _would_expose(self, draft: Draft, earlier: Change) -> bool:
        """Whether more people see the earlier post than the draft was meant for."""
        audience = earlier.post.audience
        is_wider = audience != Audience.narrowest(draft.audience, audience)
        is_unseen = audience == Audience.ACTIVITY and self._shared.isdisjoint(
            draft.activities | earlier.activities
        )
        return is_wider and not is_unseen

    def _discreet(self, draft: Draft, earlier: Change, summary: Summary) -> Draft:
        """The draft without all that the earlier post's audience would see."""
        known = {tag.identity for tag in earlier.tags}
        if draft.note not in earlier.post.note or {tag.identity for tag in draft.tags} - known:
            reason = _("More people see your post of this link, so its note and tags were left out.")
            summary.note(Remark(draft.url, reason))
        return draft._replace(title="", note="", text="", tags=(), activities=draft.activities - self._shared)


def _attach(post: Post, file: uploads.File, summary: Summary, *, is_new: bool) -> None:
    """Only to a new post: an earlier one may be seen by more people than the file was meant for."""
    try:
        if is_new:
            uploads.attach(post, file, by_owner=False)
        elif not Upload.objects.filter(post=post, digest=file.digest).exists():
            raise ValidationError(_("You had a post of this already, and it was left without this file."))
    except ValidationError as error:
        summary.note(Remark(file.name, " ".join(error.messages)))


def _contents(change: Change) -> dict[str, Any]:
    """What an import can add to."""
    post = change.post
    return {
        "edited_at": post.edited_at.isoformat(),
        "title": post.title,
        "title_found": post.title_found,
        "note": post.note,
        "had_text": bool(post.excerpt),
        "tags": [[tag.label, tag.type] for tag in change.tags],
        "activities": sorted(change.activities),
    }
