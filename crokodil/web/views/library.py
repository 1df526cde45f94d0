from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from crokodil.accounts.models import Group
from crokodil.library import trash
from crokodil.library.activities import restorable_by
from crokodil.library.forest import Forest
from crokodil.library.models import Post
from crokodil.library.search import narrow
from crokodil.library.tags import TypedTag, tag_uses
from crokodil.usage import actions
from crokodil.web.forms.base import cleaned
from crokodil.web.forms.bulk import SelectionForm
from crokodil.web.forms.posts import LibraryFilter
from crokodil.web.http import Request, page_of_posts

_TAGS_OFFERED = 16
_DELETED_SHOWN = 200


@require_safe
def library(request: Request) -> HttpResponse:
    user, forest = request.user, Forest.visible_to(request.user)
    form = LibraryFilter(request.GET, forest=forest)
    wanted, tags = cleaned(form), list(dict.fromkeys(filter(None, request.GET.getlist("tag"))))
    posts = Post.objects.visible_to(user) if wanted["scope"] else user.posts.live()
    posts = narrow(posts, words=wanted["q"], tags=tags, tag_type=wanted["type"], activity=wanted["activity"])
    page = page_of_posts(request, posts)
    if wanted["q"] and "page" not in request.GET:
        actions.record_search(
            user=user, words=wanted["q"], results=page.paginator.count, activity=wanted["activity"]
        )

    uses = tag_uses(posts, user, Q(tag__type=wanted["type"]) if wanted["type"] else None, _TAGS_OFFERED)
    offered = [(use, f"{use.tag.type}:{use.tag.label}") for use in uses]
    context = {
        "form": form,
        "page": page,
        "selection": None if wanted["scope"] else SelectionForm(forest=forest, auto_id="selection_%s"),
        "wanted": wanted,
        "is_filtered": bool(tags or wanted["q"] or wanted["type"] or wanted["activity"]),
        # Each chip comes with the tags that following it filters by.
        "chosen_tags": [(tag, TypedTag.parse(tag), [t for t in tags if t != tag]) for tag in tags],
        "offered_tags": [(use, [*tags, typed]) for use, typed in offered if typed not in tags],
    }
    return render(request, "library/library.html", context)


@require_safe
def deleted(request: Request) -> HttpResponse:
    user = request.user
    context = {
        "posts": user.posts.exclude(deleted_at=None).order_by("-deleted_at")[:_DELETED_SHOWN],
        "activities": restorable_by(user).order_by("-deleted_at"),
        "groups": Group.objects.managed_by(user).exclude(deleted_at=None).order_by("-deleted_at"),
        "days": trash.KEPT_FOR.days,
    }
    return render(request, "library/deleted.html", context)
