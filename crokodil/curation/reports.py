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
from crokodil.library.identities import resources_for
from crokodil.library.links import match_key, with_anonymous_links
from crokodil.library.models import Post, PostText, Ruling, Withholding
from crokodil.library.rulings import judge_again
from crokodil.library.sharing import shared_posts

PER_HOUR = 20
KEPT_FOR = timedelta(days=90)
"""How long a settled report is kept at least."""


def reportable_by(user: User) -> QuerySet[Post]:
    return Post.objects.visible_to(user).exclude(owner=user)


def words_of(post: Post) -> dict[str, str]:
    """Read what a report keeps of a post. Its taggings and texts may have been prefetched."""
    tags = sorted(tagging.label for tagging in post.taggings.all())
    texts = sorted(
        (each.origin, each.text) for each in post.texts.all() if each.origin != PostText.Origin.PAGE
    )
    text = "\n".join(text for _origin, text in texts)[: Report.MAX_TEXT]
    return {"url": post.url, "title": post.title, "note": post.note, "tags": ", ".join(tags), "text": text}


def has_reported(user: User, post: Post) -> bool:
    """Tell whether they have reported the post as it is now."""
    return post.reports.filter(reporter=user, **words_of(post)).exists()


@transaction.atomic
def report_post(*, reporter: User, post: Post, reason: Report.Reason, details: str = "") -> None:
    """Report a post. The same person can do so again only once it has changed."""
    writer.lock(reporter)
    if not (stored := reportable_by(reporter).filter(pk=post.pk).first()):
        raise PermissionDenied(_("You can report only others’ posts that you see."))
    if has_reported(reporter, stored):
        return
    lately = Report.objects.filter(reporter=reporter, at__gt=timezone.now() - timedelta(hours=1))
    if lately.count() >= PER_HOUR:
        raise ValidationError(_("You can send %d reports in an hour. Please try again later.") % PER_HOUR)
    details = within(Report.MAX_DETAILS, with_anonymous_links(paragraphs(details)), gettext_noop("The text"))
    stored.reports.create(
        owner=stored.owner, reporter=reporter, reason=reason, details=details, **words_of(stored)
    )
    moderators = User.objects.with_perm("curation.change_report").filter(is_staff=True)
    # Not by the reporter's name.
    notices.send(moderators, Notice.Kind.REPORT, actor=User.objects.catalogue())


@transaction.atomic
def dismiss(*, actor: User, reports: Collection[Report]) -> Deed:
    """Dismiss these, and the other open reports of the same words. One of other words needs its own look."""
    same = (Report.objects.filter(owner=each.owner_id, post=each.post_id, **each.words) for each in reports)
    return log.record(actor, Deed.Action.DISMISS, sum(settle(rows, Report.State.DISMISSED) for rows in same))


@transaction.atomic
def withhold(*, actor: User, posts: Collection[int] = (), reports: Collection[Report] = ()) -> Deed:
    """Withhold these posts, and those of these reports. One that is gone is withheld if it is saved again."""
    posts = {*posts, *(each.post_id for each in reports if each.post_id)}
    new = Post.objects.filter(id__among=posts).exclude(
        pk__in=Withholding.objects.exclude(post=None).values("post")
    )
    rows = [
        Withholding(post_id=pk, owner_id=owner, resource_id=resource)
        for pk, owner, resource in new.values_list("pk", "owner", "resource")
    ]
    gone = {(each.owner_id, pk) for each in reports if not each.post_id for pk in links_of([each])}
    standing = Withholding.objects.values_list("owner", "resource")
    rows += [Withholding(owner_id=owner, resource_id=resource) for owner, resource in gone - set(standing)]
    Withholding.objects.bulk_create(rows, batch_size=200)
    held = Post.objects.filter(id__among=[*_judge(rows), *(row.post_id for row in rows if row.post_id)])
    notices.send_each(held.values_list("owner", "pk"), Notice.Kind.WITHHELD, actor=User.objects.catalogue())
    chosen = Q(post__id__among=posts) | Q(id__among=[each.pk for each in reports])
    settle(Report.objects.filter(chosen), Report.State.WITHHELD)
    return log.record(actor, Deed.Action.WITHHOLD, len(rows), posts=_shared_among(held))


@transaction.atomic
def release(*, actor: User, withholdings: QuerySet[Withholding]) -> Deed:
    rows = list(withholdings)
    Withholding.objects.filter(id__among=[row.pk for row in rows]).delete()
    freed = Post.objects.filter(id__among=_judge(rows))
    return log.record(actor, Deed.Action.RELEASE, len(rows), posts=_shared_among(freed))


def _judge(rows: Collection[Withholding]) -> list[int]:
    of_links = Q(
        owner__id__among={row.owner_id for row in rows}, resource__id__among={row.resource_id for row in rows}
    )
    posts = Post.objects.filter(of_links | Q(id__among=[row.post_id for row in rows if row.post_id]))
    return judge_again(list(posts.values_list("pk", flat=True)))


def _shared_among(posts: QuerySet[Post]) -> int:
    return shared_posts().filter(pk__in=posts).count()


def links_of(reports: Collection[Report]) -> set[int]:
    """Find the links that were reported, whatever addresses their posts have by now."""
    return set(resources_for(match_key(each.url) for each in reports if each.url).values())


def domains_of(reports: Collection[Report]) -> set[str]:
    """An upload has none."""
    return {domain_of(each.url) for each in reports if each.url} - {""}


def block_links(*, actor: User, reports: Collection[Report]) -> Deed:
    deed = rulings.rule(actor=actor, kind=Ruling.Kind.BLOCK, resources=links_of(reports))
    _settle_blocked([each for each in reports if each.url])
    return deed


def block_domains(*, actor: User, reports: Collection[Report]) -> Deed:
    deed = rulings.rule(actor=actor, kind=Ruling.Kind.BLOCK, domains=domains_of(reports))
    _settle_blocked([each for each in reports if domains_of([each])])
    return deed


def _settle_blocked(reports: Collection[Report]) -> None:
    for owner, url in {(each.owner_id, each.url) for each in reports}:
        settle(Report.objects.filter(owner=owner, url=url), Report.State.BLOCKED)


def settle(reports: QuerySet[Report], state: Report.State) -> int:
    """Decide those that are open. Any other decision replaces a dismissal too."""
    undecided = reports.filter(state__in=[Report.State.OPEN, Report.State.DISMISSED]).exclude(state=state)
    undecided.filter(reporter=None).update(details="")
    return undecided.update(state=state)


def forget_reporter(user: User) -> None:
    """Make their reports nobody's. What they wrote in an open one is kept until it is settled."""
    theirs = Report.objects.filter(reporter=user)
    theirs.exclude(state=Report.State.OPEN).update(details="")
    theirs.update(reporter=None)


def remove_expired() -> None:
    """Delete old, settled reports of posts that are gone."""
    old = Report.objects.filter(post=None, at__lt=timezone.now() - KEPT_FOR)
    old.exclude(state=Report.State.OPEN).delete()
