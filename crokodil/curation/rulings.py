"""Blocking and featuring links and domains, and taking that back."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from crokodil.accounts.models import User
from crokodil.curation import log
from crokodil.curation.models import Deed, HeldArticle, Review
from crokodil.enrichment.models import Fetch
from crokodil.library.domains import domain_of, with_parents
from crokodil.library.models import Post, Ruling
from crokodil.library.rulings import blocked_among, judge_again, resources_on
from crokodil.library.sharing import shared_posts
from crokodil.recommendations.articles import Article
from crokodil.recommendations.models import RoundItem

_MADE = {Ruling.Kind.BLOCK: Deed.Action.BLOCK, Ruling.Kind.FEATURE: Deed.Action.FEATURE}
_LIFTED = {Ruling.Kind.BLOCK: Deed.Action.UNBLOCK, Ruling.Kind.FEATURE: Deed.Action.UNFEATURE}


def rule(
    *, actor: User, kind: Ruling.Kind, resources: Collection[int] = (), domains: Collection[str] = ()
) -> Deed:
    """It holds for all posts when this returns, and for all that are saved later."""
    with transaction.atomic():
        standing = Ruling.objects.filter(kind=kind)
        new_resources = sorted({*resources} - {*standing.values_list("resource", flat=True)})
        new_domains = sorted({*domains} - {*standing.values_list("domain", flat=True)})
        rows = [Ruling(kind=kind, resource_id=pk) for pk in new_resources]
        rows += [Ruling(kind=kind, domain=domain) for domain in new_domains]
        Ruling.objects.bulk_create(rows, ignore_conflicts=True, batch_size=200)
        deed = _begin(actor, _MADE[kind], new_resources, new_domains)
    return _finish(deed, new_resources, new_domains)


def lift(*, actor: User, kind: Ruling.Kind, rulings: QuerySet[Ruling]) -> Deed:
    with transaction.atomic():
        rows = list(rulings.filter(kind=kind))
        resources = [row.resource_id for row in rows if row.resource_id]
        domains = [row.domain for row in rows if row.domain]
        Ruling.objects.filter(id__among=[row.pk for row in rows]).delete()
        deed = _begin(actor, _LIFTED[kind], resources, domains)
    return _finish(deed, resources, domains)


def _begin(actor: User, action: Deed.Action, resources: list[int], domains: list[str]) -> Deed:
    review_later(resources, domains)
    return log.record(actor, action, len(resources) + len(domains), resources=resources, domains=domains)


def _finish(deed: Deed, resources: list[int], domains: list[str]) -> Deed:
    if deed.count:
        deed.posts = enforce(resources, domains)
        deed.save(update_fields=["posts"])
    return deed


def review_later(resources: Collection[int], domains: Collection[str] = ()) -> None:
    """No worker is told: the sweep sends the job when it is due."""
    if resources or domains:
        due_at = timezone.now() + Review.patience
        Review.objects.create(resources=list(resources), domains=list(domains), due_at=due_at)


def enforce(resources: Iterable[int], domains: Collection[str] = ()) -> int:
    """Apply the rulings to all that has these addresses. Count the shared posts that this changed."""
    ids = {*resources, *resources_on(domains)}
    posts = Post.objects.filter(resource__id__among=ids).order_by("owner", "pk")
    changed = judge_again(list(posts.values_list("pk", flat=True)))
    _hold_articles(ids)
    put_off = Fetch.objects.filter(post__id__among=changed, checked_at=None, next_at__gt=timezone.now())
    put_off.update(next_at=timezone.now())
    return shared_posts().filter(id__among=changed).count()


def posts_reached(resources: Collection[int], domains: Collection[str]) -> int:
    """Count the shared posts of these links and on these domains."""
    posts, named, wanted = shared_posts(), set(resources), set(domains)
    rows = posts.filter(resource__id__among=named | resources_on(wanted)).values_list("resource", "url")
    return sum(pk in named or not wanted.isdisjoint(with_parents(domain_of(url))) for pk, url in rows)


@transaction.atomic
def _hold_articles(resources: Collection[int]) -> None:
    """An article is nobody's post. Without it, its item has nothing to show, and so is left out."""
    offered = RoundItem.objects.filter(resource__id__among=resources, article__isnull=False)
    held = HeldArticle.objects.filter(item__resource__id__among=resources)
    shown, kept = (dict(rows.values_list("pk", "article")) for rows in (offered, held))
    urls = {pk: Article(*article).url for pk, article in (shown | kept).items() if article}
    blocked = blocked_among(set(urls.values()))
    to_hold = [HeldArticle(pk, article) for pk, article in shown.items() if urls.get(pk) in blocked]
    HeldArticle.objects.bulk_create(to_hold, ignore_conflicts=True, batch_size=200)
    RoundItem.objects.filter(id__among=[each.pk for each in to_hold]).update(article=None)
    freed = [RoundItem(pk=pk, article=article) for pk, article in kept.items() if urls[pk] not in blocked]
    RoundItem.objects.bulk_update(freed, ["article"], batch_size=200)
    HeldArticle.objects.filter(item__id__among=[item.pk for item in freed]).delete()
