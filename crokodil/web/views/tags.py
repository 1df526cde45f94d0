from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from crokodil.library.models import Post, Tag, TagType
from crokodil.library.tags import complete_tag, tag_uses
from crokodil.web.http import Request, page_of_posts

_SHOWN_PER_TYPE = 100


@require_safe
def index(request: Request) -> HttpResponse:
    posts = Post.objects.visible_to(request.user)
    sections = [(type, tag_uses(posts, request.user, Q(tag__type=type), _SHOWN_PER_TYPE)) for type in TagType]
    return render(request, "tags/index.html", {"sections": [section for section in sections if section[1]]})


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    tag = get_object_or_404(Tag, pk=pk)
    posts = Post.objects.visible_to(request.user).filter(taggings__tag=tag)
    uses = tag_uses(posts, request.user, Q(tag=tag))
    if not uses:
        raise Http404
    context = {
        "use": uses[0],
        "related": tag_uses(posts, request.user, ~Q(tag=tag), limit=12),
        "page": page_of_posts(request, posts),
    }
    return render(request, "tags/detail.html", context)


@require_safe
def complete(request: Request) -> HttpResponse:
    return render(
        request, "tags/options.html", {"uses": complete_tag(request.user, request.GET.get("q", ""))}
    )
