"""A class for next term: what its teachers made, and nothing of its learners'."""

from collections import defaultdict
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import one_line
from crokodil.enrichment import uploads
from crokodil.enrichment.models import Upload
from crokodil.library import classes, posts, writer
from crokodil.library.activities import add_activity, describe_activity
from crokodil.library.drafts import Draft
from crokodil.library.groups import found_group
from crokodil.library.models import Activity, Audience, Filing, Post
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.material import would_give_away


class ClassCopy(NamedTuple):
    source: Group
    target: Group
    activities: dict[int, Activity]
    """The copies, by their originals' ids."""
    remarks: list[str]
    """Sentences for the teacher about what was left out or moved. They name nothing of a learner's."""


@transaction.atomic
def copy_class(*, teacher: User, source: Group, name: str) -> ClassCopy:
    require_teacher(teacher, source)
    writer.lock(teacher)
    if Group.objects.taught_by(teacher).named(one_line(name)):
        raise ValidationError(_("You have a class called “%s” already.") % one_line(name))
    return copy_material(teacher=teacher, source=source, target=found_group(teacher, name))


@transaction.atomic
def copy_material(*, teacher: User, source: Group, target: Group) -> ClassCopy:
    """Copy the teachers' activities, their links, what they pinned or hid, and the goals without their dates.

    A tree that was shared with the class is copied too, since sharing it would bring last term's posts along.
    The caller vouches that the teacher may have this.
    """
    copier = _Copier(teacher, source, target)
    copier.copy_trees()
    copier.copy_links()
    copier.copy_goals()
    for hiding in source.hidings.filter(owner=None):
        target.hidings.get_or_create(resource_id=hiding.resource_id, owner=None)
    return ClassCopy(source, target, copier.copies, copier.remarks)


class _Copier:
    def __init__(self, teacher: User, source: Group, target: Group) -> None:
        self.teacher, self.ledger, self.target = teacher, Ledger(source), target
        teaching = source.memberships.filter(role=Membership.Role.TEACHER)
        self.teachers = set(teaching.values_list("user", flat=True))
        self.copies = {self.ledger.root.pk: target.root}
        self.remarks: list[str] = []

    def copy_trees(self) -> None:
        ledger, root = self.ledger, self.target.root
        Activity.objects.filter(pk=root.pk, description="").update(description=ledger.root.description)
        for top in ledger.tops[ledger.group.pk]:
            for activity, depth in ledger.forest.walk(ledger.forest[top]):
                parent = self.copies.get(activity.parent_id or 0) if depth else root
                author = activity.created_by
                is_teachers = author and (author.pk in self.teachers or author.is_teacher)
                if parent and is_teachers and activity.pk not in self.copies:
                    self.copies[activity.pk] = self._copy_of(activity, parent)

    def _copy_of(self, activity: Activity, parent: Activity) -> Activity:
        """Two of one name, as from a shared tree and the class's own, become one with both descriptions."""
        copy = add_activity(user=self.teacher, name=activity.name, parent=parent)
        if activity.description not in copy.description:
            both = f"{copy.description}\n\n{activity.description}".strip()
            describe_activity(user=self.teacher, activity=copy, description=both)
        return copy

    def copy_links(self) -> None:
        """Make them the teacher's own posts. Of a learner's pinned post, only the link goes along."""
        filings = self.ledger.filings.select_related("post").order_by("pk")
        wanted = [
            f for f in filings if f.pinned or (f.owner in self.teachers and f.activity_id in self.copies)
        ]
        places: dict[Post, set[int]] = defaultdict(set)
        for filing in wanted:
            places[filing.post].add(self._place_of(filing).pk)
        files = self._teachers_uploads()
        learners_files = {post for post in places if post.is_file and post.resource_id not in files}
        drafts = {post: self._draft(post, ids) for post, ids in places.items() if post not in learners_files}
        links = [draft for post, draft in drafts.items() if draft and not post.is_file]
        posts.save_posts(owner=self.teacher, drafts=links)
        for post, draft in drafts.items():
            if draft and post.is_file:
                self._copy_file(draft, files[post.resource_id])
        moved = sum(self._pin(filing) and filing.activity_id not in self.copies for filing in wanted)
        self._remark_on(len(learners_files), moved)

    def _place_of(self, filing: Filing) -> Activity:
        """The copy of its activity, or else of the nearest one above."""
        line = reversed(self.ledger.forest.lineage(filing.activity_id))
        return next((self.copies[step.pk] for step in line if step.pk in self.copies), self.target.root)

    def _teachers_uploads(self) -> dict[int, Upload]:
        """Those that the class sees, by resource. The copying teacher's own come before a colleague's."""
        theirs = self.ledger.filings.filter(owner__in=self.teachers).values("post")
        found = Upload.objects.filter(post__in=theirs).select_related("post")
        ordered = sorted(found, key=lambda upload: upload.post.owner_id == self.teacher.pk)
        return {upload.post.resource_id: upload for upload in ordered}

    def _draft(self, post: Post, activities: set[int]) -> Draft | None:
        is_theirs = post.owner_id in self.teachers
        title = post.title if is_theirs or post.title_found else ""
        draft = Draft.of(post.url, title=title, note=post.note if is_theirs else "", activities=activities)
        own = posts.own_post_at(self.teacher, draft.key)
        if own and own != post and would_give_away(own, post.title):
            remark = _(
                "“%s” was left out: your own post of it is private, or has words that no class has seen. "
                "You can file it from your library."
            )
            self.remarks.append(remark % own)
            return None
        # Another's words must not get the audience of the teacher's own post.
        return draft._replace(title="", note="") if own else draft

    def _copy_file(self, draft: Draft, upload: Upload) -> None:
        """A colleague's file is uploaded again, since the new class does not see their post."""
        try:
            with transaction.atomic():
                [saved] = posts.save_posts(owner=self.teacher, drafts=[draft])
                if not hasattr(saved.post, "upload"):
                    _attach_copy(saved.post, upload)
        except ValidationError as error:
            names = {"file": upload.name, "reason": " ".join(error.messages)}
            self.remarks.append(_("“%(file)s” was left out. %(reason)s") % names)

    def _pin(self, filing: Filing) -> bool:
        copied = self._place_of(filing).filings.filter(post__resource=filing.post.resource_id)
        return filing.pinned and bool(copied.update(pinned=True))

    def _remark_on(self, learners_files: int, moved_pins: int) -> None:
        if learners_files:
            remark = ngettext(
                "%d file was left out, because a learner uploaded it.",
                "%d files were left out, because learners uploaded them.",
                learners_files,
            )
            self.remarks.append(remark % learners_files)
        if moved_pins:
            remark = ngettext(
                "%d pin was in an activity that was not copied. It is now in the activity above.",
                "%d pins were in activities that were not copied. They are now in the activity above.",
                moved_pins,
            )
            self.remarks.append(remark % moved_pins)

    def copy_goals(self) -> None:
        """A goal keeps the link to arrive at only if the new class has that link."""
        copied = set(classes.filings_of(self.target).values_list("post__resource", flat=True))
        for pk, goal in self.ledger.goals.items():
            if pk not in self.copies:
                continue
            link = goal.target_id if goal.target_id in copied else None
            kept = {"statement": goal.statement, "links_each": goal.links_each, "target_id": link}
            if any(kept.values()):
                self.target.goals.update_or_create(activity=self.copies[pk], defaults=kept)
            if link != goal.target_id:
                remark = _("The goal of “%s” pointed to a link that was not copied. Choose another.")
                self.remarks.append(remark % self.copies[pk])


def _attach_copy(post: Post, upload: Upload) -> None:
    if post.audience != Audience.ACTIVITY:  # The file would reach more people than the class.
        raise ValidationError(
            _("You have saved somebody else's upload of this file. Delete that post first.")
        )
    if not upload.file.storage.exists(upload.file.name):
        raise ValidationError(_("The file is missing on the server."))
    with upload.file.open("rb") as stored:
        uploads.attach(post, uploads.File.of(upload.name, stored.read()))
