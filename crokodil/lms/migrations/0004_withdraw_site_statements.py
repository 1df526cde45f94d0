"""Take back what a Moodle site's statements published before a class had a course.

Which course is a class's own was not stored. A module stays if the class got modules of only one course,
and two people opened it. Other modules come back, with their visits, when opened in the chosen course.
"""

import re
from typing import Any
from urllib.parse import urlsplit

from django.db import migrations
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

_MOODLE_PAGE = re.compile(
    r"/(?:mod/\w+/\w+|course/\w+|message/\w+|notes/\w+)\.php\b|/(?:message|question|quiz/question)\?id=\d"
)
_MODULE = re.compile(r"https?://[^?#]+/mod/\w+/view\.php\?id=\d+(?:&chapterid=\d+)?")
_PLACEHOLDERS = "course.invalid"


def withdraw(apps: Any, schema_editor: Any) -> None:
    from_statements = apps.get_model("lms", "Material").objects.filter(course__key__startswith="xapi-")
    touched, made = _touched(apps, from_statements), set()
    for group in set(from_statements.values_list("course__group", flat=True)):
        material = list(
            from_statements.filter(course__group=group).select_related("post", "course", "resource")
        )
        if hosts := {_host(row) for row in material if _MOODLE_PAGE.search(_address(row))}:
            theirs = [row for row in material if _host(row) in {*hosts, _PLACEHOLDERS}]
            made |= _withdraw_material(apps, group, theirs, touched)
            _forget_people(apps, group)
            _close_courses(apps, group)
    for pk in made:  # Last, since a teacher's classes can share a post.
        apps.get_model("library", "Post").objects.filter(pk=pk, filings=None).delete()


def _touched(apps: Any, material: Any) -> set[int]:
    """Return the posts that their teacher has worked on. Filing one in a second class also dated an edit."""
    of_post = apps.get_model("lms", "Material").objects.filter(post=OuterRef("pk"))
    last_filed = Subquery(of_post.order_by("-created_at").values("created_at")[:1])
    posts = apps.get_model("library", "Post").objects.filter(pk__in=material.values("post"), deleted_at=None)
    signs = Q(edited_at__gt=last_filed) | ~Q(note="") | Q(filings__pinned=True) | Q(taggings__isnull=False)
    return set(posts.filter(signs).values_list("pk", flat=True))


def _address(row: Any) -> str:
    return str(row.post.url) if row.post else f"https://{row.resource.key.rpartition('//')[2]}"


def _host(row: Any) -> str:
    return urlsplit(_address(row)).netloc.removeprefix("www.")


def _events(apps: Any, group: int) -> Any:
    return apps.get_model("usage", "Event").objects.filter(group=group, user__username__contains=":xapi-")


def _withdraw_material(apps: Any, group: int, material: list[Any], touched: set[int]) -> set[int]:
    """Return the posts that were made for what is withdrawn, and that the teacher has left as they were."""
    filings, early_visit = apps.get_model("library", "Filing").objects, apps.get_model("lms", "EarlyVisit")
    modules = {row.pk: row.course_id for row in material if _MODULE.fullmatch(_address(row))}
    is_one_course, made = len(set(modules.values())) == 1, set()
    for row in material:
        visits = _events(apps, group).filter(resource=row.resource_id)
        is_touched = row.post_id in touched
        if row.pk in modules:
            learners = visits.filter(user__is_teacher=False)
            if is_touched or (is_one_course and learners.values("user").distinct().count() > 1):
                continue
            early_visit.objects.bulk_create(
                early_visit(group_id=group, item=row.key, fingerprint=fingerprint)
                for fingerprint in learners.values_list("fingerprint", flat=True)
            )
            visits.update(action="other", resource=None)
            if not row.post or row.post.deleted_at:  # The teacher has deleted it, so it must not come back.
                continue
        else:
            visits.delete()
        filings.filter(post=row.post_id, activity=row.course.activity_id).delete()
        if row.made_post and row.post and not is_touched:
            made.add(row.post_id)
        row.delete()
    return made


def _forget_people(apps: Any, group: int) -> None:
    """Remove searches, and the names of those who may be in other courses. A statement gives a name back."""
    events = _events(apps, group)
    events.filter(action="search").delete()
    guests = apps.get_model("accounts", "User").objects.filter(guest_of=group, username__contains=":xapi-")
    guests.exclude(pk__in=events.values("user")).delete()
    for guest in guests.exclude(pk__in=events.filter(action="open").values("user")):
        guest.name = f"xAPI user {guest.username.partition(':xapi-')[2][:6]}"
        guest.save(update_fields=["name"])
    apps.get_model("usage", "RelationSet").objects.filter(scope=group).update(
        checked_at=None, rests_until=None
    )


def _close_courses(apps: Any, group: int) -> None:
    for course in apps.get_model("lms", "Course").objects.filter(group=group, key__startswith="xapi-"):
        activity = course.activity
        if activity and not course.material.filter(post__isnull=False, post__deleted_at=None).exists():
            is_used = activity.filings.filter(post__deleted_at=None).exists() or activity.children.exists()
            if course.made_activity and not (is_used or activity.description or activity.deleted_at):
                _events(apps, group).filter(activity=activity).update(activity=None)
                activity.deleted_at = timezone.now()
                activity.save(update_fields=["deleted_at"])
        if not course.material.exists():
            course.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("lms", "0003_chosen_course"),
        ("library", "0007_withdrawals"),
        ("usage", "0003_withdrawals"),
    ]

    operations = [migrations.RunPython(withdraw, migrations.RunPython.noop)]
