"""A course's modules as posts that a teacher has published to the class."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from crokodil.accounts.models import Group, User
from crokodil.core.text import caseless
from crokodil.core.turns import in_turns
from crokodil.library import classes, writer
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.identities import resources_for
from crokodil.library.models import Activity, Audience, Post
from crokodil.library.posts import save_posts
from crokodil.lms.classes import lock
from crokodil.lms.models import Course, Material
from crokodil.lms.names import names_any
from crokodil.usage.models import Event

MAX_MATERIAL = 5000
MAX_COURSES = 100
_MAX_TITLE = 300


class Item(NamedTuple):
    key: str
    title: str
    url: str
    """Empty if it is not known."""


class Source(NamedTuple):
    """A course as a log or a statement names it."""

    system: str
    id: str
    """Empty if it is not known."""
    name: str

    @property
    def key(self) -> str:
        return f"{self.system}-{self.id}"


def material_of(group: Group) -> QuerySet[Material]:
    return Material.objects.filter(course__group=group)


class Shelf:
    """One course's material in one class. What was there before is only looked up, never changed."""

    def __init__(self, group: Group, teacher: User, source: Source, keys: Collection[str]) -> None:
        self._group, self._teacher, self._source = group, teacher, source
        self.course = self._find_course(keys)

    @transaction.atomic
    def _find_course(self, keys: Collection[str]) -> Course:
        """One that is not named is told by its material, if the class has some of that."""
        lock(self._group)
        if not self._source.id and (known := self.known(keys)):
            return known[min(known)].course
        courses = Course.objects.filter(group=self._group)
        if not courses.filter(key=self._source.key).exists() and courses.count() >= MAX_COURSES:
            self._source = self._source._replace(id="")
        return courses.get_or_create(group=self._group, key=self._source.key)[0]

    def known(self, keys: Collection[str]) -> dict[str, Material]:
        """A module's id is unique on its site, so where the course is not known the id alone tells."""
        found = material_of(self._group).filter(key__among=keys)
        if self._source.system == "moodle" and self._source.id:
            found = found.filter(Q(course=self.course) | Q(course__key=self._source._replace(id="").key))
        return {material.key: material for material in found.order_by("-pk")}

    def room(self) -> int:
        return max(0, MAX_MATERIAL - material_of(self._group).count())

    def activity(self) -> int | None:
        """None if there is none yet, or the teacher has deleted it or moved it out of the class."""
        pk = self.course.activity_id
        return pk if pk and classes.activities_of(self._group).filter(pk=pk).exists() else None

    def stock(self, items: Sequence[Item], *, fetched: bool) -> None:
        """Publish those that are new, as far as there is room. `fetched` is whether to read their pages."""
        for some in in_turns(items, 200):
            with transaction.atomic():
                lock(self._group)
                known = self.known([item.key for item in some])
                if new := [item for item in some if item.key not in known]:
                    self._publish(new[: self.room()], fetched)

    def _publish(self, items: Sequence[Item], fetched: bool) -> None:
        if not items:
            return
        writer.lock(self._teacher)
        place = self._place()
        choices = [self._drafts(item, place) for item in self._naming_nobody(items)]
        withheld = self._withheld([draft.key for drafts in choices for draft in drafts])
        chosen = [
            next((draft for draft in drafts if draft.key not in withheld), drafts[-1]) for drafts in choices
        ]
        drafts = list({draft.key: draft for draft in chosen if draft.key not in withheld}.values())
        saved = {each.post.resource_id: each for each in save_posts(owner=self._teacher, drafts=drafts)}
        resources = resources_for(draft.key for draft in chosen)
        rows = [
            Material(course=self.course, key=item.key, resource_id=resources[draft.key])
            for item, draft in zip(items, chosen, strict=True)
        ]
        for row in rows:
            if each := saved.get(row.resource_id):
                row.post_id, row.made_post = each.post.pk, each.created
        Material.objects.bulk_create(rows)
        if not fetched:
            Post.objects.filter(id__among=[row.post_id for row in rows if row.made_post]).update(unread=False)

    def _naming_nobody(self, items: Sequence[Item]) -> list[Item]:
        """Replace each title that holds the full name of a learner of the class, or of one of its guests."""
        learners = (self._group.learners(), self._group.guests.filter(is_teacher=False))
        names = [caseless(name) for some in learners for name in some.values_list("name", flat=True)]
        return [
            item._replace(title=_("Course item %s") % item.key[:6]) if names_any(item.title, names) else item
            for item in items
        ]

    def _place(self) -> int:
        self.course.refresh_from_db()
        if pk := self.activity():
            return pk
        root = self._group.root
        earlier = set(root.children.values_list("pk", flat=True))
        activity = add_activity(user=self._teacher, name=self._source.name[: Activity.MAX_NAME], parent=root)
        self.course.activity, self.course.made_activity = activity, activity.pk not in earlier
        self.course.save()
        return activity.pk

    def _drafts(self, item: Item, place: int) -> list[Draft]:
        """With its own address if it has one, and with a placeholder."""
        placeholder = f"https://course.invalid/{self._group.pk}/{self.course.key}/{item.key}"
        drafts = []
        for url in filter(None, (item.url, placeholder)):
            with suppress(ValidationError):
                drafts.append(Draft.of(url, title=item.title[:_MAX_TITLE], activities=[place]))
        return drafts

    def _withheld(self, keys: Collection[str]) -> set[str]:
        """The links of which the teacher has a post that the class was not meant to see."""
        shown = Q(pk__in=classes.open_to(self._group).values("pk"))
        as_imported = Q(pk__in=untouched(Material.objects.filter(made_post=True)).values("post"))
        ids = resources_for(keys)
        posts = self._teacher.posts.live().filter(resource__id__among=ids.values())
        harmless = posts.filter(shown | as_imported).exclude(audience=Audience.PRIVATE)
        withheld = set(posts.exclude(pk__in=harmless.values("pk")).values_list("resource", flat=True))
        return {key for key, pk in ids.items() if pk in withheld}


def untouched(material: QuerySet[Material]) -> QuerySet[Material]:
    return material.filter(post__edited_at__lte=F("created_at"))


def follow_readdressed(material: QuerySet[Material]) -> None:
    """When a teacher gives a post another address it becomes another resource, and its events go along."""
    moved = material.filter(post__isnull=False).exclude(post__resource=F("resource"))
    for pk, group, old, new in list(moved.values_list("pk", "course__group", "resource", "post__resource")):
        with transaction.atomic():
            Event.objects.filter(group=group, resource=old, imported_at__isnull=False).update(resource=new)
            Material.objects.filter(pk=pk).update(resource=new)
