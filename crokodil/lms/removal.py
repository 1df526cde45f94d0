"""Taking an import back, and clearing out what has expired."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from crokodil.accounts.models import Group, Site, User
from crokodil.core import files
from crokodil.core.turns import in_turns
from crokodil.library.models import Activity, Filing
from crokodil.library.posts import delete_post, unfile_post
from crokodil.library.trees import lock_trees
from crokodil.lms import guests
from crokodil.lms.classes import lock
from crokodil.lms.material import follow_readdressed, material_of, untouched
from crokodil.lms.models import FOLDER, Course, EarlyVisit, LogImport, Material, StaffMark, Voiding
from crokodil.usage.models import Event

Stage = LogImport.Stage
_DAY = timedelta(days=1)


@transaction.atomic
def remove_import(job: LogImport) -> None:
    """This also cancels the reading of its file. During other work it is a double click, and does nothing."""
    removable = LogImport.objects.filter(Q(due_at=None) | Q(stage=Stage.READING), pk=job.pk)
    if removable.exclude(stage=Stage.REMOVED).update(stage=Stage.REMOVING, done=0, total=0):
        job.refresh_from_db()
        job.file.delete(save=False)
        job.enqueue()


def run(job: LogImport) -> None:
    take_back(job)
    job.leased_row().update(stage=Stage.REMOVED, due_at=None, summary={}, used={})


def take_back(job: LogImport) -> None:
    """Delete its events, and then its guests and material, as far as nothing else needs them."""
    with transaction.atomic():
        lock(job.group)
        job.overlaps.all().delete()  # From here on, no other import hands it an event.
    marks, done = list(job.events().values_list("fingerprint", flat=True)), 0
    for some in in_turns(marks, 2000):
        done += len(some)
        with transaction.atomic():
            job.note_progress(done=done, total=len(marks))
            _give_up_events(job, some)
    guests.dismiss(guests.without_events().filter(id__among=job.used.get("guests", [])))
    material = material_of(job.group).filter(id__among=job.used.get("material", []))
    courses = {*job.used.get("course", []), *material.values_list("course", flat=True)}
    _withdraw(job.group, material)
    _close(job.group, courses)


def _give_up_events(job: LogImport, marks: Collection[int | None]) -> None:
    """Hand each event to another import that held it too, and delete the rest."""
    lock(job.group)
    events = job.events().filter(fingerprint__isnull=False)
    for heir in job.group.log_imports.exclude(pk=job.pk).only("group", "created_at"):
        if held := list(heir.overlaps.filter(fingerprint__among=marks).values_list("fingerprint", flat=True)):
            events.filter(fingerprint__among=held).update(imported_at=heir.created_at)
    events.filter(fingerprint__among=marks).delete()


def withdraw_staff_only(group: Group, staff: Collection[User]) -> None:
    """Withdraw what these people opened while they counted as learners, unless a learner opened it too."""
    visits = group.events.filter(resource__isnull=False)
    if theirs := set(visits.filter(user__in=staff).values_list("resource", flat=True).distinct()):
        with transaction.atomic():
            lock(group)
            by_learners = visits.filter(resource__id__among=theirs, user__is_teacher=False)
            unseen = theirs.difference(by_learners.values_list("resource", flat=True).distinct())
            material = material_of(group).filter(resource__id__among=unseen)
            visits.filter(imported_at__isnull=False, resource__in=_spare(material).values("resource")).update(
                action=Event.Action.OTHER, resource=None
            )
            _withdraw(group, material)


def _spare(material: QuerySet[Material]) -> QuerySet[Material]:
    pinned = Filing.objects.filter(post__in=material.values("post"), pinned=True).values("post")
    return material.filter(
        Q(post=None)
        | Q(post__deleted_at__isnull=False)
        | Q(pk__in=untouched(material).exclude(post__in=pinned))
    )


def _withdraw(group: Group, material: QuerySet[Material]) -> None:
    """A post that was used, edited, moved or pinned stays. The others are deleted, restorably."""
    follow_readdressed(material)
    used = set(group.events.filter(resource__isnull=False).values_list("resource", flat=True).distinct())
    spare = _spare(material).select_related("post__owner", "course__activity")
    rows = [row for row in spare if row.resource_id not in used]
    for some in in_turns(rows, 20):
        with transaction.atomic():
            lock(group)
            for row in some:
                _unpublish(row)


def _unpublish(material: Material) -> None:
    if material.post and material.made_post:
        delete_post(material.post)
    elif material.post and material.course.activity:
        unfile_post(material.post, material.course.activity)
    material.delete()


@transaction.atomic
def _close(group: Group, courses: Collection[int]) -> None:
    lock(group)
    for course in Course.objects.filter(id__among=courses, material=None).select_related("activity"):
        if course.activity and group.events.filter(activity=course.activity).exists():
            continue
        lock_trees(Activity.objects.filter(pk=course.activity_id or 0))
        if course.activity and course.made_activity and _is_bare(course.activity):
            Activity.objects.live().filter(pk=course.activity.pk).update(deleted_at=timezone.now())
        course.delete()


def _is_bare(activity: Activity) -> bool:
    has_posts = activity.filings.filter(post__deleted_at=None).exists()
    return not (activity.description or has_posts or activity.children.filter(deleted_at=None).exists())


def remove_expired() -> None:
    """Run it hourly, after events have expired. A guest's name goes with their last event."""
    now = timezone.now()
    expired = now - timedelta(days=Site.current().event_days)
    idle = LogImport.objects.filter(due_at=None, created_at__lt=now - _DAY)
    idle.filter(Q(stage__in=(Stage.ASKING, Stage.REMOVED)) | Q(stage=Stage.FAILED, used={})).delete()
    idle.filter(created_at__lt=expired).delete()
    for model in (Voiding, StaffMark, EarlyVisit):
        model.objects.filter(at__lt=expired).delete()
    guests.dismiss(guests.without_events().filter(date_joined__lt=now - _DAY))
    follow_readdressed(Material.objects.all())
    needed = LogImport.objects.filter(Q(due_at__isnull=False) | Q(stage=Stage.ASKING))
    files.remove_orphans(FOLDER, needed.values_list("file", flat=True))
