from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.accounts.models import User
from crokodil.curation import reports
from crokodil.curation.admin.base import CurationAdmin, Request, answer, tell
from crokodil.curation.admin.rulings import about_blocking, keys_of
from crokodil.curation.models import Report, WithheldPost
from crokodil.library.sharing import shared_posts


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


def _current_words(posts: Iterable[int | None]) -> dict[int, dict[str, str]]:
    """What its owner no longer shares is not for admins to read."""
    shared = shared_posts().filter(id__among=list(filter(None, posts))).prefetch_related("taggings", "texts")
    return {post.pk: reports.words_of(post) for post in shared}


def _name(owner: User, words: dict[str, str] | None) -> str:
    what = words and (words["title"] or words["url"])
    return f"{owner}: {what or _('A post that is now private or deleted')}"


@admin.register(Report)
class ReportAdmin(CurationAdmin):
    list_display = ["reported", "why"]
    list_filter = [StateFilter, "reason"]
    list_select_related = ["owner"]
    search_fields = ["url", "title", "owner__username", "details"]
    ordering = ["post", "pk"]
    actions = ["dismiss", "withhold", "block_link", "block_domain"]
    introduction = gettext_lazy(
        "Each post is shown as it was when it was reported. Nobody is shown who has reported it."
    )

    def describe(self, rows: list[Any]) -> None:
        ids = {row.post_id for row in rows if row.post_id}
        counts = dict(Report.objects.filter(post__id__among=ids).values_list("post").annotate(Count("pk")))
        current = _current_words(ids)
        for row in rows:
            row.others, row.current = counts.get(row.post_id, 1) - 1, current.get(row.post_id)

    @admin.display(description=gettext_lazy("post"))
    def reported(self, report: Report) -> str:
        return render_to_string("admin/curation/reported.html", {"report": report})

    @admin.display(description=gettext_lazy("reason"), ordering="reason")
    def why(self, report: Report) -> str:
        return render_to_string("admin/curation/reason.html", {"report": report})

    @admin.action(description=gettext_lazy("Dismiss"), permissions=["curate"])
    def dismiss(self, request: Request, chosen: QuerySet) -> None:
        tell(request, reports.dismiss(actor=request.user, reports=list(chosen)))

    @admin.action(description=gettext_lazy("Withhold the post…"), permissions=["curate"])
    def withhold(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if answer(request, chosen):
            tell(request, reports.withhold(actor=request.user, reports=list(chosen)))
            return None
        explanation = _(
            "Only their owners will see them, and they are told. You can release them under Withheld posts."
        )
        names = list(dict.fromkeys(_name(report.owner, report.words) for report in chosen))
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
        if answer(request, chosen):
            tell(request, reports.block_links(actor=request.user, reports=list(chosen)))
            return None
        resources = reports.links_of(list(chosen))
        return self.question(request, chosen, names=keys_of(resources), **about_blocking(resources))

    @admin.action(description=gettext_lazy("Block its domain…"), permissions=["block"])
    def block_domain(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        domains = sorted(reports.domains_of(list(chosen)))
        if not domains:
            self.message_user(request, _("An upload has no domain. Block its link instead."), "warning")
        elif answer(request, chosen):
            tell(request, reports.block_domains(actor=request.user, reports=list(chosen)))
        else:
            return self.question(request, chosen, names=domains, **about_blocking((), domains))
        return None


@admin.register(WithheldPost)
class WithheldPostAdmin(CurationAdmin):
    list_display = ["withheld", "at"]
    list_select_related = ["owner", "resource"]
    search_fields = ["resource__key", "owner__username"]
    ordering = ["-pk"]
    actions = ["release"]
    introduction = gettext_lazy("Only their owners see these posts, also if they save the link again.")

    def describe(self, rows: list[Any]) -> None:
        current = _current_words(row.post_id for row in rows)
        for row in rows:
            row.current = current.get(row.post_id)

    @admin.display(description=gettext_lazy("post"))
    def withheld(self, row: Any) -> str:
        return render_to_string("admin/curation/withheld.html", {"row": row})

    @admin.action(description=gettext_lazy("Release…"), permissions=["curate"])
    def release(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        if answer(request, chosen):
            tell(request, reports.release(actor=request.user, withholdings=chosen))
            return None
        explanation = _("They will again be seen by those with whom their owners share them.")
        current = _current_words(row.post_id for row in chosen)
        names = [_name(row.owner, current.get(row.post_id)) for row in chosen]
        return self.question(
            request,
            chosen,
            title=_("Release these posts?"),
            introduction=explanation,
            names=names,
            button=_("Release"),
        )
