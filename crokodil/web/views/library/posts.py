from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crokodil.accounts.models import User
from crokodil.core.editing import locked_if_sent
from crokodil.core.text import one_line
from crokodil.exchange.formats.link_list import titled_links
from crokodil.library import posts, trash
from crokodil.library.changes import Change
from crokodil.library.drafts import Draft
from crokodil.library.faces import faces
from crokodil.library.forest import Forest
from crokodil.library.identities import resource_at
from crokodil.library.models import Activity, Audience, Post
from crokodil.usage import actions
from crokodil.usage.recent import last_activity
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.posts import EditPostForm, PostForm
from crokodil.web.http import (
    Request,
    confirm,
    confirm_if,
    go_back,
    local_url,
    origin,
    own_post,
    submitted,
    visible_activity,
)
from crokodil.web.middleware.sign_in import keep_input, keeps_input, kept_input

_LONGEST_SHARED_TITLE = 200
_DOUBLE_CLICK = timedelta(seconds=30)


class Proposal(NamedTuple):
    """An earlier post with what was typed, and sentences about where the two differ."""

    merged: Change
    remarks: list[str]


@keeps_input
def new(request: Request) -> HttpResponse:
    shared = _shared(request.GET)
    url, remembered = shared["url"], None if "activity" in request.GET else last_activity(request.user)
    initial = {**shared, "activities": [remembered.pk] if remembered else request.GET.getlist("activity")}
    teammates: Collection[User] = ()
    data = submitted(request) or kept_input(request)
    if url and not data:
        with suppress(ValidationError):  # The form says what is wrong once it is sent.
            key = Draft.of(url).key
            if earlier := posts.own_post_at(request.user, key):
                change = Change.of(earlier)
                if posts.merge(change, Draft.of(url, note=shared["note"])):
                    return _propose(request, Proposal(change, []), Forest.visible_to(request.user))
                messages.info(request, _("You have saved this link before. Here is your post."))
                return redirect("post_edit", earlier.pk)
            initial["title"] = initial["title"] or _known_title(request, key)
            saved = Post.objects.visible_to(request.user).filter(resource=resource_at(key))
            teammates = request.user.acquaintances().filter(pk__in=saved.values("owner"))

    form = PostForm(data, initial=initial, forest=Forest.visible_to(request.user))
    if request.method == "POST" and form.is_valid():
        with errors_on(form):
            return save(request, form.draft(), form.forest)
    context = {
        "form": form,
        "next": origin(request),
        "teammates": teammates,
        "remembered": not data and remembered,
    }
    return render(request, "posts/form.html", context)


def _shared(query: QueryDict) -> dict[str, str]:
    """Other apps send a link in `url` or inside `text`, whose other words are its title or a quotation."""
    text = one_line(query.get("text", ""))
    links = titled_links(text)
    url = query.get("url") or next(iter(links), "")
    title, note, words = query.get("title", ""), query.get("note", ""), links.get(url, "" if links else text)
    if not title and len(words) <= _LONGEST_SHARED_TITLE:
        title = words
    return {"url": url, "title": title, "note": note or ("" if words == title else words)}


def _known_title(request: Request, key: str) -> str:
    return next((face.post.title for face in faces(request.user, [resource_at(key) or 0]).values()), "")


def save(request: Request, draft: Draft, forest: Forest) -> HttpResponse:
    """Save a new link. For a known one, offer the earlier post with what was typed."""
    with locked_if_sent(request, request.user):
        if post := posts.own_post_at(request.user, draft.key):
            if proposal := _proposal(post, draft):
                return _propose(request, proposal, forest)
        else:
            draft = draft._replace(title=draft.title or _known_title(request, draft.key))
            post = actions.save_post(owner=request.user, draft=draft).post
    is_new = timezone.now() - post.saved_at < _DOUBLE_CLICK
    known = _("“%s” was in your library already, just like this.") % post
    confirm_if(request, is_new, _("Saved “%s”.") % post, otherwise=known)
    if "activity" in request.GET:
        return redirect(local_url(request, request.POST.get("next"), post.get_absolute_url()))
    return redirect(post)


def _proposal(earlier: Post, draft: Draft) -> Proposal | None:
    """Join what was typed to the earlier post, and say which of the two gives way. None if it adds nothing.

    The typed audience is taken, unless that would show an earlier title, note or tag to more people.
    """
    change, before, audience = Change.of(earlier), earlier.chosen_audience, draft.audience
    retitles = draft.title not in ("", earlier.title)
    if not (posts.merge(change, draft) or retitles):
        return None
    remarks = []
    if retitles:
        change.give_title(draft.title)
        if earlier.title:
            remarks.append(_("Its title was “%s”.") % earlier.title)
    if audience and audience != before:
        names = {"before": Audience(before).label, "typed": Audience(audience).label}
        keeps_title = earlier.title and not (draft.title or earlier.title_found)
        has_more = keeps_title or change.post.note != draft.note or len(change.tags) > len(draft.tags)
        if has_more and Audience.narrowest(before, audience) == before:
            change.post.audience = before
            remark = _(
                "What you wrote then was for “%(before)s”. To share all of it, choose “%(typed)s” again."
            )
        else:
            remark = _("It was for “%(before)s”, and will be for “%(typed)s”.")
        remarks.append(remark % names)
    return Proposal(change, remarks)


def _propose(request: Request, proposal: Proposal, forest: Forest) -> HttpResponse:
    """A merge could show an old note to new people, so the learner sees it before it is saved."""
    merged, remarks = proposal
    url = reverse("post_edit", args=[merged.post.pk])
    values = PostForm.values_of(merged) | {"typed_by": request.user.pk}
    values["activities"] = [pk for pk in merged.activities if pk in forest]
    keep_input(request, url, QueryDict(urlencode(values, doseq=True)))
    advice = _("You had saved this link before. Here are both in one post: check it, then save.")
    messages.info(request, " ".join([advice, *remarks]))
    return redirect(url)


@keeps_input
def edit(request: Request, pk: int) -> HttpResponse:
    if request.method == "GET" and request.user.posts.filter(pk=pk).exclude(deleted_at=None).exists():
        return redirect("deleted")  # They have gone back after deleting it.
    with locked_if_sent(request, request.user):
        post, forest = own_post(request, pk), Forest.visible_to(request.user)
        stored = Change.of(post)
        form = EditPostForm(submitted(request) or kept_input(request), stored=stored, forest=forest)
        if request.method == "POST" and form.is_valid():
            with errors_on(form):
                resource_page = post.get_absolute_url()
                actions.edit_post(post, form.draft(), keep_text="drop_text" not in request.POST)
                confirm(request, _("Saved “%s”.") % post)
                return _leave(request, post, unless=resource_page)
    context = {
        "form": form,
        "post": post,
        "next": origin(request),
        "left_behind": any(activity not in forest for activity in stored.activities),
    }
    return render(request, "posts/form.html", context)


def _leave(request: Request, post: Post, *, unless: str) -> HttpResponse:
    """Return to where the form was opened, unless that page may be gone now."""
    page = local_url(request, request.POST.get("next"), unless)
    if page.endswith((unless, request.path, reverse("post_new"))):
        return redirect("library" if post.deleted_at else post)
    return redirect(page)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(request.user.posts, pk=pk)
    confirm_if(
        request,
        posts.delete_post(post),
        _("Deleted “%s”.") % post,
        otherwise=_("“%s” was deleted already.") % post,
        undo=reverse("post_restore", args=[pk]),
    )
    return _leave(request, post, unless=post.get_absolute_url())


@require_POST
def restore(request: Request, pk: int) -> HttpResponse:
    post = get_object_or_404(request.user.posts, pk=pk)
    known = _("“%s” is in your library already.") % post
    confirm_if(request, trash.restore_post(post), _("Restored “%s”.") % post, otherwise=known)
    return go_back(request)


@require_POST
def file(request: Request, pk: int, activity: int) -> HttpResponse:
    post, place = own_post(request, pk), visible_activity(request, activity)
    return _filing_changed(request, post, place, filed=True, is_news=actions.file_post(post, place))


@require_POST
def unfile(request: Request, pk: int, activity: int) -> HttpResponse:
    post, place = own_post(request, pk), visible_activity(request, activity)
    return _filing_changed(request, post, place, filed=False, is_news=posts.unfile_post(post, place))


def _filing_changed(
    request: Request, post: Post, activity: Activity, *, filed: bool, is_news: bool
) -> HttpResponse:
    if request.htmx:
        return render(
            request, "activities/filing.html#toggle", {"post": post, "activity": activity, "filed": filed}
        )
    names = {"post": post, "activity": activity}
    if filed:
        same = _("“%(post)s” was in “%(activity)s” already.") % names
        confirm_if(request, is_news, _("Filed “%(post)s” in “%(activity)s”.") % names, otherwise=same)
    else:
        confirm_if(
            request,
            is_news,
            _("Took “%(post)s” out of “%(activity)s”. It is still in your library.") % names,
            otherwise=_("“%(post)s” was not in “%(activity)s”.") % names,
            undo=reverse("post_file", args=[post.pk, activity.pk]),
        )
    return go_back(request)
