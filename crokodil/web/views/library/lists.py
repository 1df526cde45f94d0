from collections.abc import Collection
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
from crokodil.teaching.searches import find, understand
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

    def __init__(self, request: Request, *, is_typing: bool = False) -> None:
        self.is_typing = is_typing
        self.user, self.forest = request.user, Forest.visible_to(request.user)
        self.form = LibraryFilter(request.GET, forest=self.forest)
        self.wanted = cleaned(self.form)
        self.scope = scope_in(request, request.GET)
        self.own, self.exact = not self.wanted["scope"], bool(request.GET.get("exact"))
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
    def by_words(self) -> Results:
        return find(self.user, self.posts, self.wanted["q"], scope=self.scope, own=self.own, typing=True)

    @cached_property
    def understood(self) -> Results:
        words, found = self.wanted["q"], self.by_words
        return understand(
            self.user, self.posts, words, found, scope=self.scope, own=self.own, exact=self.exact
        )

    @cached_property
    def is_provisional(self) -> bool:
        """Whether understanding the search may change its list, and not only add some posts below it."""
        found = self.by_words
        if not found.listing.first:
            return bool(found.query.ranked)
        return found.query.is_question and meanings.may_add_to(found)

    @property
    def is_understood(self) -> bool:
        """Understanding takes a while, so whoever is typing is first sent what the words find."""
        return self.is_provisional and not self.is_typing

    @cached_property
    def results(self) -> Results:
        """The list itself, which "Change several" acts on."""
        user, wanted = self.user, self.wanted
        results = _apart(self.understood)[0] if self.is_understood else self.by_words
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
    shown = Shown(request, is_typing=bool(request.htmx) and request.htmx.trigger != "settling")
    user, wanted, tags, results = request.user, shown.wanted, shown.tags, shown.results
    below = _apart(shown.understood)[1] if shown.is_understood else None
    context = {
        "corrected": results.corrected,
        "settles": shown.is_provisional and shown.is_typing,
        "looks_for_meaning": not shown.is_provisional and meanings.may_add_to(results),
        "by_meaning": below and page_of(request, below),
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
    return render(request, "library/library.html#found" if request.htmx else "library/library.html", context)


@require_safe
def by_meaning(request: Request) -> HttpResponse:
    """What understanding a search adds to the posts that have its words."""
    shown = Shown(request)
    results = shown.understood
    added = _without(results.listing, set(shown.by_words.listing.first)).one_per_resource(request.user)
    context = {
        "page": page_of(request, added, meanings.ENOUGH),
        "respelt": results.corrected,
        "activity": shown.scope and shown.scope.activity,
        "found_by": shown.wanted["q"],
    }
    return render(request, "library/by_meaning.html", context)


def _apart(results: Results) -> tuple[Results, Listing | None]:
    """Take what is only close in meaning to one word out of its results. A question has one list."""
    if results.query.is_question or not results.meant:
        return results, None
    found = _without(results.listing, results.meant)
    return results._replace(listing=found), _without(results.listing, found.first)


def _without(listing: Listing, posts: Collection[int]) -> Listing:
    return Listing([pk for pk in listing.first if pk not in posts], others=listing.others)


def _offered_tags(
    user: User, listing: Listing, type: str, chosen: list[str]
) -> list[tuple[TagUse, list[str]]]:
    uses = tags_in(listing, user, Q(type=type) if type else None, _TAGS_OFFERED)
    offered = ((use, f"{use.tag.type}:{use.tag.label}") for use in uses)
    return [(use, [*chosen, typed]) for use, typed in offered if typed not in chosen]
