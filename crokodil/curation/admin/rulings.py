from collections.abc import Collection
from typing import Any, ClassVar

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.curation import rulings
from crokodil.curation.admin.base import CurationAdmin, Request, answer, ids_of, listed, require, sent, tell
from crokodil.curation.forms import RulingForm
from crokodil.curation.models import Blocking, Feature
from crokodil.library.identities import resource_at, resources_for
from crokodil.library.models import Resource, Ruling


def about_blocking(resources: Collection[int], domains: Collection[str] = ()) -> dict[str, Any]:
    explanation = _(
        "Shared posts that this reaches now: %d. Only their owners will see them, and they are told. "
        "The same holds for later posts, until you unblock."
    )
    return {
        "title": _("Block these domains and their subdomains?") if domains else _("Block these links?"),
        "introduction": explanation % rulings.posts_reached(resources, domains),
        "button": _("Block"),
    }


def keys_of(resources: Collection[int]) -> list[str]:
    return list(Resource.objects.filter(id__among=resources).order_by("key").values_list("key", flat=True))


class RulingActions(CurationAdmin):
    """For a list whose rows are links, or have one."""

    resource_field = "pk"

    def has_feature_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("curation.add_feature")

    @admin.action(description=gettext_lazy("Feature"), permissions=["feature"])
    def feature(self, request: Request, chosen: QuerySet) -> None:
        resources = ids_of(chosen, self.resource_field)
        tell(request, rulings.rule(actor=request.user, kind=Ruling.Kind.FEATURE, resources=resources))

    @admin.action(description=gettext_lazy("Block…"), permissions=["block"])
    def block(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        resources = ids_of(chosen, self.resource_field)
        if not answer(request, chosen):
            return self.question(request, chosen, names=keys_of(resources), **about_blocking(resources))
        tell(request, rulings.rule(actor=request.user, kind=Ruling.Kind.BLOCK, resources=resources))
        return None


class RulingAdmin(CurationAdmin):
    kind: ClassVar[Ruling.Kind]
    verb: Any
    list_display = ["subject", "covers", "at"]
    list_select_related = ["resource"]
    search_fields = ["domain", "resource__key"]
    ordering = ["-pk"]
    actions = ["lift"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(kind=self.kind)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"curation.add_{self.opts.model_name}")

    def has_lift_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(f"curation.delete_{self.opts.model_name}")

    @admin.display(description=gettext_lazy("address"))
    def subject(self, ruling: Ruling) -> str:
        return str(ruling)

    @admin.display(description=gettext_lazy("covers"))
    def covers(self, ruling: Ruling) -> str:
        return _("The domain and its subdomains") if ruling.domain else _("One link")

    def add_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        require(self.has_add_permission(request))
        form = RulingForm(sent(request))
        if not form.is_valid():
            return self.page(
                request, "form", title=self.verb, introduction=self.introduction, form=form, button=self.verb
            )
        keys, domains = form.cleaned_data["links"], form.cleaned_data["domains"]
        if self.kind == Ruling.Kind.BLOCK and "confirmed" not in request.POST:
            hidden = [("confirmed", "1"), *((name, request.POST.get(name, "")) for name in form.fields)]
            about = about_blocking([pk for pk in map(resource_at, keys) if pk], domains)
            about |= {"title": _("Block these?"), **listed(list(dict.fromkeys([*domains, *keys])))}
            return self.page(request, "form", hidden=hidden, **about)
        resources = resources_for(keys).values()
        tell(request, rulings.rule(actor=request.user, kind=self.kind, resources=resources, domains=domains))
        return redirect(self.url() if self.has_view_permission(request) else "admin:index")


@admin.register(Blocking)
class BlockingAdmin(RulingAdmin):
    kind, verb = Ruling.Kind.BLOCK, gettext_lazy("Block")
    introduction = gettext_lazy(
        "Only its owner sees a post of a blocked link, and the link is neither recommended nor fetched."
    )

    @admin.action(description=gettext_lazy("Unblock…"), permissions=["lift"])
    def lift(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if answer(request, chosen):
            tell(request, rulings.lift(actor=request.user, kind=self.kind, rulings=chosen))
            return None
        explanation = _("Their posts will again be seen by those with whom their owners share them.")
        return self.question(
            request,
            chosen,
            title=_("Unblock these?"),
            introduction=explanation,
            names=list(chosen),
            button=_("Unblock"),
        )


@admin.register(Feature)
class FeatureAdmin(RulingAdmin):
    kind, verb = Ruling.Kind.FEATURE, gettext_lazy("Feature")
    introduction = gettext_lazy(
        "Featured links come first for newcomers, and are listed under Explore. "
        "Only those count that are in the catalogue, or that somebody shares with everyone."
    )

    @admin.action(description=gettext_lazy("Stop featuring"), permissions=["lift"])
    def lift(self, request: Request, chosen: QuerySet) -> None:
        tell(request, rulings.lift(actor=request.user, kind=self.kind, rulings=chosen))
