"""Uploading and downloading files, and what has been read of a post."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from crokodil.enrichment import schedule, uploads
from crokodil.enrichment.status import Status
from crokodil.library.forest import Forest
from crokodil.library.models import Post
from crokodil.usage import actions
from crokodil.web.forms.base import cleaned, errors_on
from crokodil.web.forms.uploads import CaptionsForm, FileForm
from crokodil.web.http import Request, confirm, own_post, submitted
from crokodil.web.texts import page_of_texts
from crokodil.web.views.library import posts


def new(request: Request) -> HttpResponse:
    """The last save's activity is not ticked, as it is for a link: a file is more often personal."""
    form = FileForm(
        submitted(request),
        request.FILES if request.method == "POST" else None,
        initial={"activities": request.GET.getlist("activity")},
        forest=Forest.visible_to(request.user),
    )
    if form.is_valid():
        with errors_on(form):
            draft = form.draft()
            actions.save_file(owner=request.user, file=form.cleaned_data["file"], draft=draft)
            return posts.save(request, draft, form.forest)  # Proposes a merge, if it was there before.
    return render(request, "posts/file.html", {"form": form, "next": reverse("library")})


@require_safe
def download(request: Request, digest: str, name: str) -> FileResponse:
    return uploads.download(request.user, digest)


@require_POST
def attach_captions(request: Request, pk: int) -> HttpResponse:
    post = own_post(request, pk)
    uploads.attach(post, cleaned(CaptionsForm(request.POST, request.FILES))["file"])
    confirm(request, _("The captions are attached. Once they are read, you can search for what is said."))
    return redirect(post)


@require_POST
def remove_captions(request: Request, pk: int) -> HttpResponse:
    post = own_post(request, pk)
    uploads.remove_captions(post)
    confirm(request, _("The captions are removed."))
    return redirect(post)


@require_POST
def fetch_again(request: Request, pk: int) -> HttpResponse:
    post = own_post(request, pk)
    schedule.fetch_again(post)
    return redirect(post)


@require_safe
def text(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(Post.objects.visible_to(request.user), pk=pk)
    page = page_of_texts(post.texts.order_by("origin"), request.GET.get("page", ""))
    return render(request, "posts/text.html", {"post": post, "page": page, "status": Status.of(post)})
