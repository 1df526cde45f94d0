from collections.abc import Collection, Sequence

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from crokodil.core.text import caseless, storable
from crokodil.curation import duplicates, retagging, summaries
from crokodil.curation.admin.base import Request, answer, ids_of, tell
from crokodil.curation.admin.mergeable import MergeableAdmin
from crokodil.curation.forms import RetypeForm
from crokodil.curation.models import Deed, UsedTag
from crokodil.library.models import Tag


@admin.register(UsedTag)
class TagAdmin(MergeableAdmin):
    list_display = ["label", "type", "posts"]
    list_filter = ["type"]
    search_fields = ["key"]
    ordering = ["key", "type"]
    actions = ["merge", "retype"]
    introduction = gettext_lazy("The tags on shared posts. A change here reaches private posts too.")
    likeness = gettext_lazy("These differ only in type, accents, spaces, hyphens or an English plural.")
    consequences = gettext_lazy(
        "Every post with one of these tags gets the one that you keep in its place. This cannot be undone."
    )

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        return queryset.filter(key__contains=caseless(storable(search_term))), False

    @admin.display(description=gettext_lazy("tag"), ordering="key")
    def label(self, tag: Tag) -> str:
        return tag.key

    def similar(self) -> list[list[int]]:
        return duplicates.similar_tags()

    def summaries(self, ids: Collection[int]) -> dict[int, summaries.Summary]:
        return summaries.of_tags(ids)

    def merge_all(self, request: Request, groups: Sequence[tuple[int, list[int]]]) -> None:
        deeds: list[Deed] = []
        for keep, ids in groups:
            tags, may_wait = Tag.objects.in_bulk(ids), sum(deed.posts for deed in deeds) <= retagging.AT_ONCE
            deeds.append(
                retagging.merge_tags(
                    actor=request.user, into=tags[keep], tags=tags.values(), may_wait=may_wait
                )
            )
        _tell(request, *deeds)

    @admin.action(description=gettext_lazy("Change the type…"), permissions=["curate"])
    def retype(self, request: Request, chosen: QuerySet) -> HttpResponse | None:
        form = RetypeForm(answer(request, chosen))
        if form.is_valid():
            _tell(request, retagging.retype_tags(actor=request.user, tags=list(chosen), **form.cleaned_data))
            return None
        explanation = _(
            "Shared posts with these tags: %d. "
            "Where the same tag has the new type already, the two become one."
        )
        return self.question(
            request,
            chosen,
            title=_("Change the type of tags"),
            introduction=explanation % retagging.posts_with(ids_of(chosen)),
            names=list(chosen),
            form=form,
            button=_("Change the type"),
        )


def _tell(request: HttpRequest, *deeds: Deed) -> None:
    tell(request, *deeds)
    if retagging.is_under_way():
        messages.info(request, _("The posts are being changed in the background. You need not stay."))
