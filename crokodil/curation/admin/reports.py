from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.curation import reports
from crokodil.curation.admin.base import CurationAdmin, Request, answer, ids_of, tell
from crokodil.curation.admin.rulings import about_blocking, keys_of
from crokodil.curation.models import Report, WithheldPost
from crokodil.library.models import Audience, Post


class StateFilter(admin.SimpleListFilter):
    """Without a choice, the open ones."""

    title, parameter_name = gettext_lazy("state"), "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [*Report.State.choices, ("all", _("All"))]

    def value(self) -> str:
        return super().value() or Report.State.OPEN

    def choices(self, changelist: Any) -> Any:
        return list(super().choices(changelist))[1:]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset if self.value() == "all" else queryset.filter(state=self.value())


def _shown(post: Post) -> str:
    """What its owner has since made private is no longer for admins to read."""
    context = {"post": post, "is_private": post.chosen_audience == Audience.PRIVATE}
    return render_to_string("admin/curation/post.html", context)


def _name(post: Post) -> str:
    what = _("A post that is now private") if post.chosen_audience == Audience.PRIVATE else post
    return f"{post.owner}: {what}"


@admin.register(Report)
class ReportAdmin(CurationAdmin):
    list_display = ["reported", "why"]
    list_filter = [StateFilter, "reason"]
    list_select_related = ["post__owner"]
    search_fields = ["post__url", "post__owner__username", "details"]
    ordering = ["post", "pk"]
    actions = ["dismiss", "withhold", "block_link", "block_domain"]
    introduction = gettext_lazy(
        "A decision settles all open reports of its post. Nobody is shown who has reported a post."
    )

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Or a filter in the address would tell who it was."""
        return lookup in ("state", "reason__exact")

    def describe(self, rows: list[Any]) -> None:
        prefetch_related_objects([row.post for row in rows], "taggings")
        all_of = Report.objects.filter(post__id__among={row.post_id for row in rows})
        counts = dict(all_of.values_list("post").annotate(Count("pk")))
        for row in rows:
            row.others = counts.get(row.post_id, 1) - 1

    @admin.display(description=gettext_lazy("post"))
    def reported(self, report: Report) -> str:
        return _shown(report.post)

    @admin.display(description=gettext_lazy("reason"), ordering="reason")
    def why(self, report: Report) -> str:
        return render_to_string("admin/curation/reason.html", {"report": report})

    @admin.action(description=gettext_lazy("Dismiss"), permissions=["curate"])
    def dismiss(self, request: Request, chosen: QuerySet) -> None:
        tell(request, reports.dismiss(actor=request.user, posts=ids_of(chosen, "post")))

    @admin.action(description=gettext_lazy("Withhold the post…"), permissions=["curate"])
    def withhold(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if answer(request, chosen):
            tell(request, reports.withhold(actor=request.user, posts=ids_of(chosen, "post")))
            return None
        explanation = _(
            "Only their owners will see them, and they are told. You can release them under Withheld posts."
        )
        names = list(map(_name, dict.fromkeys(report.post for report in chosen)))
        return self.question(
            request,
            chosen,
            title=_("Withhold these posts?"),
            introduction=explanation,
            names=names,
            button=_("Withhold"),
        )

    def has_block_permission(self, request: HttpRequest) -> bool:
        return self.has_curate_permission(request) and super().has_block_permission(request)

    @admin.action(description=gettext_lazy("Block its link…"), permissions=["block"])
    def block_link(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        posts = ids_of(chosen, "post")
        if answer(request, chosen):
            tell(request, reports.block_links(actor=request.user, posts=posts))
            return None
        resources = reports.links_of(posts)
        return self.question(request, chosen, names=keys_of(resources), **about_blocking(resources))

    @admin.action(description=gettext_lazy("Block its domain…"), permissions=["block"])
    def block_domain(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        posts = ids_of(chosen, "post")
        domains = sorted(set(reports.domains_of(posts).values()))
        if not domains:
            self.message_user(request, _("An upload has no domain. Block its link instead."), "warning")
        elif answer(request, chosen):
            tell(request, reports.block_domains(actor=request.user, posts=posts))
        else:
            return self.question(request, chosen, names=domains, **about_blocking((), domains))
        return None


@admin.register(WithheldPost)
class WithheldPostAdmin(CurationAdmin):
    list_display = ["withheld", "at"]
    list_select_related = ["post__owner", "owner", "resource"]
    search_fields = ["resource__key", "owner__username"]
    ordering = ["-pk"]
    actions = ["release"]
    introduction = gettext_lazy("Only their owners see these posts, also if they save the link again.")

    def describe(self, rows: list[Any]) -> None:
        prefetch_related_objects([row.post for row in rows if row.post], "taggings")

    @admin.display(description=gettext_lazy("post"))
    def withheld(self, row: WithheldPost) -> str:
        return _shown(row.post) if row.post else f"{row.owner}: {row.resource}"

    @admin.action(description=gettext_lazy("Release…"), permissions=["curate"])
    def release(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if answer(request, chosen):
            tell(request, reports.release(actor=request.user, withholdings=chosen))
            return None
        explanation = _("They will again be seen by those with whom their owners share them.")
        names = [_name(row.post) if row.post else self.withheld(row) for row in chosen]
        return self.question(
            request,
            chosen,
            title=_("Release these posts?"),
            introduction=explanation,
            names=names,
            button=_("Release"),
        )
