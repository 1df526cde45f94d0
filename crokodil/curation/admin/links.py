from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import storable
from crokodil.core.turns import taking_turns
from crokodil.curation import catalogue, dead_links, duplicates, merging, summaries
from crokodil.curation.admin.base import Request, SummarisedAdmin, ids_of, refusals, tell
from crokodil.curation.admin.catalogue import CatalogueActions
from crokodil.curation.admin.mergeable import Group, MergeableAdmin
from crokodil.curation.admin.rulings import RulingActions
from crokodil.curation.models import DeadLink, Link
from crokodil.library.identities import resource_at
from crokodil.library.links import clean_url, match_key
from crokodil.library.models import Post, Ruling
from crokodil.library.models.posts import PostQuerySet, Restriction
from crokodil.library.sharing import shared_posts


class KindFilter(admin.SimpleListFilter):
    title, parameter_name = gettext_lazy("kind"), "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            ("public", _("Shared with everyone")),
            ("catalogue", _("In the catalogue")),
            ("featured", _("Featured")),
            ("blocked", _("Blocked")),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not self.value():
            return queryset
        posts = {
            "public": Post.objects.public(),
            "catalogue": catalogue.entries(),
            "featured": shared_posts().filter(featured__isnull=False),
            "blocked": shared_posts().filter(restriction=Restriction.BLOCKED),
        }
        return queryset.filter(pk__in=posts.get(str(self.value()), Post.objects.none()).values("resource"))


class LinkList(RulingActions, SummarisedAdmin):
    search_fields = ["key"]
    list_filter = [KindFilter]
    ordering = ["key"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        if not (typed := storable(search_term)):
            return queryset, False
        titled = shared_posts().filter(title__icontains=typed)
        found = Q(key__icontains=typed) | Q(pk__in=titled.values("resource"))
        with suppress(ValidationError):
            key = match_key(clean_url(typed))
            found |= Q(key__icontains=key) | Q(pk=resource_at(key))
        return queryset.filter(found), False

    def summaries(self, ids: Collection[int]) -> dict[int, summaries.Summary]:
        return summaries.of_links(ids)

    @admin.display(description=gettext_lazy("link"), ordering="key")
    def link(self, row: Any) -> str:
        return render_to_string("admin/curation/summary.html", {"row": row.summary})


@admin.register(Link)
class LinkAdmin(LinkList, MergeableAdmin):
    list_display = ["link", "posts"]
    actions = ["merge", "feature", "block", "adopt"]
    introduction = gettext_lazy("Every link that somebody shares. Search by address or title.")
    likeness = gettext_lazy(
        "These have variants of one address, or one title on one site. Check them: a title can mislead."
    )
    consequences = gettext_lazy(
        "Posts keep their addresses, and count as posts of the link that you keep. So do later ones. "
        "Ratings, events and everything else follow. This cannot be undone."
    )

    def similar(self) -> list[list[int]]:
        return duplicates.similar_links()

    def warnings(self, group: Group) -> list[str]:
        said = []
        if people := merging.people_with_several(group.ids):
            several = _(
                "People who saved more than one of these: %d. Each gets one post with all their notes, tags "
                "and activities. If fewer people may see that, it says so."
            )
            said.append(several % people)
        if Ruling.objects.filter(kind=Ruling.Kind.BLOCK, resource__in=group.ids).exists():
            said.append(_("One of these is blocked, so the merged link will be."))
        return said

    def merge_all(self, request: Request, groups: Sequence[tuple[int, list[int]]]) -> None:
        done = []
        for keep, ids in taking_turns(groups):
            try:
                done.append(merging.merge_links(actor=request.user, survivor=keep, duplicates=ids))
            except ValidationError as error:
                refusal = {"link": Link.objects.get(pk=keep), "reason": " ".join(error.messages)}
                messages.error(request, _("Nothing was merged into %(link)s. %(reason)s") % refusal)
        if done:
            totals = merging.Merged(*map(sum, zip(*done, strict=True)))
            message = _(
                "Merged links: %(links)d. Posts affected: %(posts)d. Now seen by fewer people: %(narrowed)d."
            )
            messages.success(request, message % totals._asdict())

    def has_adopt_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("curation.add_catalogueentry")

    @admin.action(description=gettext_lazy("Add to the catalogue"), permissions=["adopt"])
    def adopt(self, request: Request, chosen: QuerySet) -> None:
        with refusals(request):
            tell(request, deed := catalogue.adopt(actor=request.user, resources=(ids := ids_of(chosen))))
            if left := len(ids) - deed.count:
                message = _("Left out, being uploads, not shared with everyone, or there already: %d.")
                messages.warning(request, message % left)


@admin.register(DeadLink)
class DeadLinkAdmin(LinkList, CatalogueActions):
    list_display = ["link", "dead", "posts"]
    actions = ["check_again", "readdress", "remove"]
    introduction = gettext_lazy(
        "These were gone when they were fetched. Learners’ posts say so, and nothing here changes them."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(pk__in=dead_links.dead_posts().values("resource"))

    def entries_among(self, chosen: QuerySet) -> PostQuerySet:
        return catalogue.entries().filter(resource__id__among=ids_of(chosen))

    @admin.display(description=gettext_lazy("marked dead"))
    def dead(self, row: Any) -> int:
        return int(row.summary.dead)

    @admin.action(description=gettext_lazy("Check again"), permissions=["curate"])
    def check_again(self, request: Request, chosen: QuerySet) -> None:
        with refusals(request):
            tell(request, dead_links.check_again(actor=request.user, resources=ids_of(chosen)))
            messages.info(request, _("Those that answer will leave this list."))
