from dataclasses import replace

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from crokodil.library.drafts import Draft
from crokodil.library.filters import tagged
from crokodil.library.listings import newest
from crokodil.library.models import Post, Tag, TagType
from crokodil.library.retagging import rename_tag
from crokodil.library.tag_uses import tag_uses
from crokodil.library.tags import TypedTag, parse_tags
from crokodil.recommendations.suggestions.activities import suggest_activities
from crokodil.recommendations.suggestions.common_tags import CommonTags, complete_tag
from crokodil.recommendations.suggestions.related import related_to
from crokodil.recommendations.suggestions.saving import Unsaved
from crokodil.recommendations.suggestions.tags import concept_tags, suggest_tags
from crokodil.usage import actions
from crokodil.web.http import Request, confirm_if, own_post
from crokodil.web.pages import page_of

_SHOWN_PER_TYPE = 100


@require_safe
def index(request: Request) -> HttpResponse:
    common = CommonTags(request.user)
    sections = [(type, common.among(Q(type=type), _SHOWN_PER_TYPE)) for type in TagType]
    return render(request, "tags/index.html", {"sections": [section for section in sections if section[1]]})


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    visible, tag = Post.objects.visible_to(request.user), get_object_or_404(Tag, pk=pk)
    if not (uses := tag_uses(visible, request.user, Q(pk=pk))):
        raise Http404
    page = page_of(request, newest(tagged(Post.objects.live(), [tag.pk]), seen_by=request.user))
    context = {
        "use": uses[0],
        "is_own": tag.taggings.filter(owner=request.user.pk, post__deleted_at=None).exists(),
        "related": related_to(request.user, pk),
        "page": page,
    }
    return render(request, "tags/detail.html", context)


@require_safe
def complete(request: Request) -> HttpResponse:
    return render(
        request, "tags/options.html", {"uses": complete_tag(request.user, request.GET.get("q", ""))}
    )


@require_POST
def suggest(request: Request) -> HttpResponse:
    """Tags and activities for a form as far as it is filled in. It is posted, since a note may be long."""
    try:
        url, title, note, tags = (request.POST.get(name, "") for name in ("url", "title", "note", "tags"))
        draft = Draft.of(url, title=title, note=note, tags=parse_tags(tags))
    except ValidationError:
        return render(request, "tags/suggestions.html")
    unsaved = Unsaved.of(request.user, draft)
    uses = suggest_tags(unsaved)
    context = {
        "uses": uses,
        "concept_tags": concept_tags(unsaved, uses),
        "offers": suggest_activities(unsaved),
    }
    return render(request, "tags/suggestions.html", context)


@require_POST
def add(request: Request, pk: int) -> HttpResponse:
    post = own_post(request, pk)
    actions.tag_post(post, TypedTag.parse(request.POST.get("tag", "")))
    return redirect(reverse("resource", args=[post.resource_id], query={"tagging": ""}))


@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    wanted = parse_tags(request.POST.get("to", ""))
    if len(wanted) != 1:
        raise ValidationError(_("Type one tag. Put it in quotes if it holds a comma."))
    tag = Tag.objects.filter(pk=pk).first()
    key, type = wanted[0].identity
    uses = {
        use.id == pk: use
        for use in tag_uses(request.user.posts.live(), request.user, Q(pk=pk) | Q(key=key, type=type))
    }
    if len(uses) == 2 and "merge" not in request.POST:
        return render(
            request, "tags/merge.html", {"merged": uses[True], "kept": replace(uses[False], tag=wanted[0])}
        )
    if tag and (renamed := rename_tag(owner=request.user, tag=tag, to=wanted[0])):
        message = ngettext(
            "%(posts)d post of yours is now tagged “%(tag)s”.",
            "%(posts)d posts of yours are now tagged “%(tag)s”.",
            renamed.changed,
        ) % {"posts": renamed.changed, "tag": wanted[0].label}
        confirm_if(request, renamed.changed, message, otherwise=_("Your posts have that tag already."))
        return redirect(renamed.tag)
    messages.info(request, _("None of your posts has that tag any more."))
    return redirect("tags")
