"""Reporting posts, and what admins do about it."""

from collections.abc import Collection
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from crokodil.accounts import notices
from crokodil.accounts.models import Notice, User
from crokodil.core.text import paragraphs, within
from crokodil.curation import log, rulings
from crokodil.curation.models import Deed, Report
from crokodil.library import writer
from crokodil.library.domains import domain_of
from crokodil.library.models import Post, Ruling, Withholding
from crokodil.library.rulings import judge_again

PER_HOUR = 20


def reportable_by(user: User) -> QuerySet[Post]:
    return Post.objects.visible_to(user).exclude(owner=user)


def has_reported(user: User, post: Post) -> bool:
    return post.reports.filter(reporter=user).exists()


@transaction.atomic
def report_post(*, reporter: User, post: Post, reason: Report.Reason, details: str = "") -> None:
    """A second report of the same post by the same person changes nothing."""
    writer.lock(reporter)
    if not reportable_by(reporter).filter(pk=post.pk).exists():
        raise PermissionDenied(_("You can report only others’ posts that you see."))
    if has_reported(reporter, post):
        return
    lately = Report.objects.filter(reporter=reporter, at__gt=timezone.now() - timedelta(hours=1))
    if lately.count() >= PER_HOUR:
        raise ValidationError(_("You can send %d reports in an hour. Please try again later.") % PER_HOUR)
    details = within(Report.MAX_DETAILS, paragraphs(details), gettext_noop("The text"))
    post.reports.create(reporter=reporter, reason=reason, details=details)
    moderators = User.objects.with_perm("curation.change_report").filter(is_staff=True)
    # Not by the reporter's name.
    notices.send(moderators, Notice.Kind.REPORT, actor=User.objects.catalogue())


@transaction.atomic
def dismiss(*, actor: User, posts: Collection[int]) -> Deed:
    """Like the other decisions, it settles all open reports of these posts."""
    return log.record(actor, Deed.Action.DISMISS, _settle(posts, Report.State.DISMISSED))


@transaction.atomic
def withhold(*, actor: User, posts: Collection[int]) -> Deed:
    new = Post.objects.filter(id__among=posts).exclude(
        pk__in=Withholding.objects.exclude(post=None).values("post")
    )
    rows = [
        Withholding(post_id=pk, owner_id=owner, resource_id=resource)
        for pk, owner, resource in new.values_list("pk", "owner", "resource")
    ]
    Withholding.objects.bulk_create(rows, batch_size=200)
    _judge(rows)
    for post in Post.objects.filter(id__among=[row.post_id for row in rows]).select_related("owner"):
        notices.send([post.owner], Notice.Kind.WITHHELD, actor=User.objects.catalogue(), subject=post.pk)
    _settle(posts, Report.State.WITHHELD, also=Report.State.DISMISSED)
    return log.record(actor, Deed.Action.WITHHOLD, len(rows), posts=len(rows))


@transaction.atomic
def release(*, actor: User, withholdings: QuerySet[Withholding]) -> Deed:
    rows = list(withholdings)
    Withholding.objects.filter(id__among=[row.pk for row in rows]).delete()
    return log.record(actor, Deed.Action.RELEASE, len(rows), posts=_judge(rows))


def _judge(rows: Collection[Withholding]) -> int:
    of_links = Q(
        owner__id__among={row.owner_id for row in rows}, resource__id__among={row.resource_id for row in rows}
    )
    posts = Post.objects.filter(of_links | Q(id__among=[row.post_id for row in rows if row.post_id]))
    return len(judge_again(list(posts.values_list("pk", flat=True))))


def links_of(posts: Collection[int]) -> set[int]:
    return set(Post.objects.filter(id__among=posts).values_list("resource", flat=True))


def domains_of(posts: Collection[int]) -> dict[int, str]:
    """By post. An upload has none."""
    urls = Post.objects.filter(id__among=posts).values_list("pk", "url")
    return {pk: domain for pk, url in urls if (domain := domain_of(url))}


def block_links(*, actor: User, posts: Collection[int]) -> Deed:
    resources = links_of(posts)
    deed = rulings.rule(actor=actor, kind=Ruling.Kind.BLOCK, resources=resources)
    _settle(posts, Report.State.BLOCKED, also=Report.State.DISMISSED)
    return deed


def block_domains(*, actor: User, posts: Collection[int]) -> Deed:
    domains = domains_of(posts)
    deed = rulings.rule(actor=actor, kind=Ruling.Kind.BLOCK, domains=set(domains.values()))
    _settle(domains, Report.State.BLOCKED, also=Report.State.DISMISSED)
    return deed


def _settle(posts: Collection[int], state: Report.State, also: Report.State = Report.State.OPEN) -> int:
    return Report.objects.filter(post__id__among=posts, state__in=[Report.State.OPEN, also]).update(
        state=state
    )
