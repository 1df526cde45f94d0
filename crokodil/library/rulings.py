"""What blocks, features and withholdings mean for a post.

A post that is kept from others is stored as private, with its owner's choice beside it. So the rule of
visibility needs no word about admins, and whatever respects a private post respects this one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from django.db import transaction
from django.db.models import Q

from crokodil.accounts import notices
from crokodil.accounts.models import Notice, User
from crokodil.core import bulk
from crokodil.core.turns import in_turns
from crokodil.library.announcements import announce
from crokodil.library.domains import domain_in, domain_of, with_parents
from crokodil.library.identities import hashed_id, survivors_of
from crokodil.library.links import match_key
from crokodil.library.models import Audience, Post, Resource, Ruling, Withholding
from crokodil.library.models.posts import Featured, Restriction, new_revision

_AT_ONCE = 1000
_FEW_DOMAINS = 20
_JUDGED = ("audience", "held_audience", "restriction", "featured")
_BLOCK, _FEATURE = Ruling.Kind.BLOCK.value, Ruling.Kind.FEATURE.value


class _Rulings:
    """Those about some links, each given as its resource and its address."""

    def __init__(self, links: Iterable[tuple[int, str]]) -> None:
        self._about: dict[str, set[int | str]] = defaultdict(set)
        if Ruling.objects.exists():
            links = list(links)
            domains = {name for _pk, url in links for name in with_parents(domain_of(url))}
            found = Ruling.objects.filter(
                Q(resource__id__among=[pk for pk, _url in links]) | Q(domain__among=domains)
            )
            for kind, resource, domain in found.values_list("kind", "resource", "domain"):
                self._about[kind].add(resource or domain)

    def __bool__(self) -> bool:
        return any(self._about.values())

    def blocks(self, resource: int, url: str) -> bool:
        return resource in self._about[_BLOCK] or self._covers(_BLOCK, url)

    def features(self, resource: int, url: str) -> Featured | None:
        if resource in self._about[_FEATURE]:
            return Featured.LINK
        return Featured.DOMAIN if self._covers(_FEATURE, url) else None

    def _covers(self, kind: str, url: str) -> bool:
        return bool(self._about[kind]) and not self._about[kind].isdisjoint(with_parents(domain_of(url)))


def judge(posts: Collection[Post]) -> None:
    """Set what follows from the rulings on posts whose `audience` is still the one that their owner chose."""
    rulings = _Rulings((post.resource_id, post.url) for post in posts)
    withholdings = Withholding.objects.filter(owner__id__among={post.owner_id for post in posts})
    rows = list(withholdings.values_list("owner", "resource", "post"))
    saves, ids = {row[:2] for row in rows}, {row[2] for row in rows if row[2]}
    for post in posts if rulings or rows else filter(_was_judged, posts):
        if post.held_audience:
            post.held_audience, post.restriction = "", ""
        post.featured = rulings.features(post.resource_id, post.url)
        if rulings.blocks(post.resource_id, post.url):
            _hold(post, Restriction.BLOCKED)
        elif post.id in ids or (post.owner_id, post.resource_id) in saves:
            _hold(post, Restriction.WITHHELD)


def _was_judged(post: Post) -> bool:
    return bool(post.held_audience or post.featured)


def _hold(post: Post, why: Restriction) -> None:
    post.held_audience, post.audience, post.restriction = post.audience, Audience.PRIVATE, why


def judge_again(ids: Sequence[int]) -> list[int]:
    """Bring stored posts in line with the rulings, a batch at a time. Return those that this changed."""
    return [pk for some in in_turns(ids, _AT_ONCE) for pk in _judge_stored(some)]


@transaction.atomic
def _judge_stored(ids: Sequence[int]) -> list[int]:
    stored, outcome = Post.objects.filter(id__among=ids), attrgetter(*_JUDGED)
    lock_owners(stored.values_list("owner", flat=True))
    posts = list(stored.only("owner", "resource", "url", "deleted_at", *_JUDGED))
    before = {post.pk: outcome(post) for post in posts}
    for post in posts:
        post.audience = post.chosen_audience
    judge(posts)
    changed, revision = [post for post in posts if outcome(post) != before[post.pk]], new_revision()
    bulk.update(Post, (*_JUDGED, "revision", "id"), ((*outcome(p), revision, p.pk) for p in changed))
    announce(
        public=(post.pk for post in changed if Audience.EVERYONE in (post.audience, before[post.pk][0])),
        withdrawn=(post.pk for post in changed if post.held_audience),
    )
    _tell_owners(post for post in changed if before[post.pk][2] != post.restriction == Restriction.BLOCKED)
    return [post.pk for post in changed]


def _tell_owners(blocked: Iterable[Post]) -> None:
    """One notice stands for all of somebody's blocked posts."""
    if owners := {post.owner_id for post in blocked if not post.deleted_at}:
        notices.send_each(((pk, 0) for pk in owners), Notice.Kind.BLOCKED, actor=User.objects.catalogue())


def lock_owners(ids: Iterable[int]) -> None:
    """As `writer.lock`, for several. In order, or two callers could deadlock."""
    owners = User.objects.filter(id__among=set(ids)).order_by("pk")
    list(owners.select_for_update(no_key=True).values_list("pk"))


def resources_on(domains: Collection[str]) -> set[int]:
    """Those with an address on one of these domains, and those into which such a one was merged."""
    wanted, rows = set(domains), Resource.objects.values_list("pk", "key", "merged_into")
    if not wanted:
        return set()
    if len(wanted) <= _FEW_DOMAINS:
        rows = rows.filter(Q(*(("key__contains", domain) for domain in wanted), _connector=Q.OR))
    return {
        survivor or pk
        for pk, key, survivor in rows.iterator()
        if not wanted.isdisjoint(with_parents(domain_in(key)))
    }


def blocked_among(urls: Collection[str]) -> set[str]:
    """For addresses that nobody need have saved."""
    if not urls or not Ruling.objects.filter(kind=_BLOCK).exists():
        return set()
    ids = {url: hashed_id(0, (match_key(url),)) for url in urls}
    merged = survivors_of(ids.values())
    links = [(merged.get(pk, pk), url) for url, pk in ids.items()]
    rulings = _Rulings(links)
    return {url for pk, url in links if rulings.blocks(pk, url)}
