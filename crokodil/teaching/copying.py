"""A class for next term: what its teachers made, and nothing of its learners'."""

from collections import defaultdict

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from crokodil.accounts.memberships import require_teacher
from crokodil.accounts.models import Group, Membership, User
from crokodil.core.text import one_line
from crokodil.library import posts, writer
from crokodil.library.activities import add_activity
from crokodil.library.drafts import Draft
from crokodil.library.groups import found_group
from crokodil.library.models import Activity, Filing, Post
from crokodil.teaching.ledger import Ledger
from crokodil.teaching.material import would_give_away


@transaction.atomic
def copy_class(*, teacher: User, source: Group, name: str) -> Group:
    require_teacher(teacher, source)
    writer.lock(teacher)
    if Group.objects.taught_by(teacher).filter(name=one_line(name)).exists():
        raise ValidationError(_("You have a class called “%s” already.") % one_line(name))
    target = found_group(teacher, name)
    copy_material(teacher=teacher, source=source, target=target)
    return target


@transaction.atomic
def copy_material(*, teacher: User, source: Group, target: Group) -> dict[int, Activity]:
    """The teachers' activities, their links, what they pinned or hid, and the goals without their dates.

    A tree that was shared with the class is copied too, since sharing it would bring last term's posts along.
    The caller vouches that the teacher may have this. Return the copies by their originals' ids.
    """
    ledger = Ledger(source)
    teachers = set(source.memberships.filter(role=Membership.Role.TEACHER).values_list("user", flat=True))
    copies = _copy_trees(teacher, ledger, teachers, target.root)
    filings = ledger.filings.filter(activity__id__among=copies).select_related("post").order_by("pk")
    _copy_links(
        teacher, [each for each in filings if each.pinned or each.owner in teachers], teachers, copies
    )
    for pk, goal in ledger.goals.items():
        if pk in copies and (goal.statement or goal.links_each or goal.target_id):
            kept = {"statement": goal.statement, "links_each": goal.links_each, "target_id": goal.target_id}
            target.goals.update_or_create(activity=copies[pk], defaults=kept)
    for hiding in source.hidings.filter(owner=None):
        target.hidings.get_or_create(resource_id=hiding.resource_id, owner=None)
    return copies


def _copy_trees(teacher: User, ledger: Ledger, teachers: set[int], root: Activity) -> dict[int, Activity]:
    copies = {ledger.root.pk: root}
    Activity.objects.filter(pk=root.pk, description="").update(description=ledger.root.description)
    for top in ledger.tops[ledger.group.pk]:
        for activity, depth in ledger.forest.walk(ledger.forest[top]):
            parent = copies.get(activity.parent_id or 0) if depth else root
            author = activity.created_by
            if (
                parent
                and activity.pk not in copies
                and author
                and (author.pk in teachers or author.is_teacher)
            ):
                copies[activity.pk] = add_activity(
                    user=teacher, name=activity.name, description=activity.description, parent=parent
                )
    return copies


def _copy_links(
    teacher: User, filings: list[Filing], teachers: set[int], copies: dict[int, Activity]
) -> None:
    """As the teacher's own posts. Of a learner's pinned post, only the link goes along."""
    places: dict[Post, set[int]] = defaultdict(set)
    for filing in filings:
        places[filing.post].add(copies[filing.activity_id].pk)
    drafts = []
    for post, activities in places.items():
        is_theirs = post.owner_id in teachers
        title = post.title if is_theirs or post.title_found else ""
        draft = Draft.of(post.url, title=title, note=post.note if is_theirs else "", activities=activities)
        own = posts.own_post_at(teacher, draft.key)
        if own == post or not (post.is_file or (own and would_give_away(own, title))):
            # Another's words must not get the audience of the teacher's own post.
            drafts.append(draft._replace(title="", note="") if own else draft)
    posts.save_posts(owner=teacher, drafts=drafts)
    for filing in filings:
        if filing.pinned:
            copies[filing.activity_id].filings.filter(post__resource=filing.post.resource_id).update(
                pinned=True
            )
