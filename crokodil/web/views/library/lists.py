from functools import cached_property

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django.views.decorators.vary import vary_on_headers

from crokodil.accounts.models import User
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.listings import Listing
from crokodil.library.models import Post
from crokodil.library.models.posts import PostQuerySet
from crokodil.library.search.results import Results
from crokodil.library.tag_uses import TagUse, tags_in
from crokodil.library.tags import TypedTag
from crokodil.recommendations import meanings
from crokodil.teaching.searches import find
from crokodil.usage.recent import keeps_searching
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.bulk import SelectionForm
from crokodil.web.forms.posts import LibraryFilter
from crokodil.web.http import Request
from crokodil.web.pages import page_of, page_of_results
from crokodil.web.scopes import scope_in

_TAGS_OFFERED = 16


class Shown:
    """The list that the library's filters, in the address, ask for."""

    def __init__(self, request: Request) -> None:
        self.user, self.forest = request.user, Forest.visible_to(request.user)
        self.form = LibraryFilter(request.GET, forest=self.forest)
        self.wanted = cleaned(self.form)
        self.scope = scope_in(request, request.GET)
        self.tags = list(dict.fromkeys(filter(None, request.GET.getlist("tag"))))
        self.is_filtered = bool(self.tags or self.scope) or any(
            self.wanted[name] for name in ("q", "type", "activity")
        )

    @cached_property
    def posts(self) -> PostQuerySet:
        wanted = self.wanted
        return narrow(
            self.scope.posts if self.scope else Post.objects.all(),
            tags=self.tags,
            tag_type=wanted["type"],
            activity=wanted["activity"],
        )

    @cached_property
    def by_meaning(self) -> Listing:
        return meanings.by_meaning(self.user, self.posts, self.results, own=not self.wanted["scope"])

    @cached_property
    def results(self) -> Results:
        user, wanted = self.user, self.wanted
        results = find(user, self.posts, wanted["q"], scope=self.scope, own=not wanted["scope"], typing=True)
        if wanted["scope"]:
            return results.one_per_resource(user) if wanted["q"] else results
        return (
            results
            if self.is_filtered
            else results._replace(listing=results.listing.counted(user.posts.live()))
        )


@require_safe
@vary_on_headers("HX-Request")
def library(request: Request) -> HttpResponse:
    shown = Shown(request)
    user, wanted, tags, results = request.user, shown.wanted, shown.tags, shown.results
    context = {
        "form": shown.form,
        "page": page_of_results(request, results),
        "selection": None
        if wanted["scope"]
        else SelectionForm(forest=shown.forest, shown=wanted["activity"]),
        "wanted": wanted,
        "found_by": wanted["q"],
        "scope": shown.scope,
        "activity": shown.scope and shown.scope.activity,
        "keeps_searching": bool(wanted["q"]) and keeps_searching(user),
        "is_filtered": shown.is_filtered,
        # Each chip comes with the tags that following it filters by.
        "chosen_tags": [(tag, TypedTag.parse(tag), [t for t in tags if t != tag]) for tag in tags],
        "offered_tags": _offered_tags(user, results.listing, wanted["type"], chosen=tags),
    }
    # Comparing meanings takes longer than looking words up, so what the words found is sent first.
    if results.listing.first or request.htmx:
        context["looks_for_meaning"] = meanings.may_add_to(results)
    else:
        context["by_meaning"] = page_of(request, shown.by_meaning)
    return render(request, "library/library.html#found" if request.htmx else "library/library.html", context)


@require_safe
def by_meaning(request: Request) -> HttpResponse:
    shown = Shown(request)
    context = {
        "page": page_of(request, shown.by_meaning),
        "activity": shown.scope and shown.scope.activity,
        "found_by": shown.wanted["q"],
    }
    return render(request, "library/by_meaning.html", context)


def _offered_tags(
    user: User, listing: Listing, type: str, chosen: list[str]
) -> list[tuple[TagUse, list[str]]]:
    uses = tags_in(listing, user, Q(type=type) if type else None, _TAGS_OFFERED)
    offered = ((use, f"{use.tag.type}:{use.tag.label}") for use in uses)
    return [(use, [*chosen, typed]) for use, typed in offered if typed not in chosen]
