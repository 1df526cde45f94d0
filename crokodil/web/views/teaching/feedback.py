"""What a teacher does with a post: comment on it, pin it, or hide it."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crokodil.accounts.models import Group
from crokodil.exchange.formats.link_list import titled_links
from crokodil.library.drafts import Draft
from crokodil.library.models import Activity, Filing, Hiding, Post
from crokodil.teaching import comments, material
from crokodil.usage.actions import MAX_AT_ONCE
from crokodil.web.forms.base import errors_on
from crokodil.web.forms.teaching import CommentForm, HidingForm
from crokodil.web.http import Request, confirm, confirm_if, go_back, origin, submitted, visible_activity
from crokodil.web.middleware.sign_in import keeps_input, kept_input


def _addressed_post(request: Request, pk: int) -> Post:
    """Also one that is hidden from a class. Each view checks that the user is its owner or their teacher."""
    return get_object_or_404(Post.objects.addressed_to(request.user).for_display(request.user), pk=pk)


@keeps_input
def thread(request: Request, pk: int) -> HttpResponse:
    user, post = request.user, _addressed_post(request, pk)
    as_teacher = comments.class_for(user, post) is not None
    said = comments.comments_on(user, [post]).get(pk, [])
    if not as_teacher and not (said and post.owner == user):
        raise Http404
    form = CommentForm(submitted(request) or kept_input(request), as_teacher=as_teacher)
    if request.method == "POST" and form.is_valid():
        with errors_on(form, "text"):
            comments.add_comment(author=user, post=post, **form.cleaned_data)
            return redirect("post_comments", pk)
    comments.mark_read(user, post)
    context = {
        "post": post,
        "comments": said,
        "form": (as_teacher or comments.may_answer(user, post)) and form,
    }
    return render(request, "teaching/comments.html", context | {"as_teacher": as_teacher})


@require_POST
def delete_comment(request: Request, pk: int) -> HttpResponse:
    comment = get_object_or_404(comments.removable_by(request.user), pk=pk)
    comment.delete()
    confirm(request, _("The comment is deleted."))
    return go_back(request)


@require_POST
def pin(request: Request, pk: int, activity: int) -> HttpResponse:
    post, place = _addressed_post(request, pk), visible_activity(request, activity)
    filing = get_object_or_404(Filing, post=post, activity=place)
    material.pin(teacher=request.user, filing=filing, pinned="unpin" not in request.POST)
    return _to_the_pins(place)


@require_POST
def pin_links(request: Request, pk: int) -> HttpResponse:
    activity, typed = visible_activity(request, pk), request.POST.get("links", "")
    if len(found := titled_links(typed) or {typed: ""}) > MAX_AT_ONCE:
        raise ValidationError(_("For more than %d links, import them as a text file.") % MAX_AT_ONCE)
    links = [material.titled(request.user, Draft.of(url, title=title)) for url, title in found.items()]
    material.publish(teacher=request.user, activity=activity, links=links, pinned=True)
    return _to_the_pins(activity)


def _to_the_pins(activity: Activity) -> HttpResponse:
    return redirect(f"{activity.get_absolute_url()}#pinned")


def hide(request: Request, pk: int) -> HttpResponse:
    user, post = request.user, _addressed_post(request, pk)
    if not (groups := material.classes_reached(user, post)):
        raise Http404
    form = HidingForm(submitted(request), groups=groups, whole_link=post.owner.is_catalogue)
    back = origin(request)
    if form.is_valid():
        [hiding, *others] = material.hide(teacher=user, post=post, **form.cleaned_data)
        undo = "" if others else reverse("hiding_end", args=[hiding.pk])
        confirm(request, _("Hid “%s”. The class’s settings list what is hidden.") % post, undo=undo)
        is_gone = back.partition("?")[0].endswith((post.get_absolute_url(), request.path))
        return redirect("class_settings", hiding.group_id) if is_gone else redirect(back)
    return render(request, "teaching/hide.html", {"post": post, "form": form, "next": back})


@require_POST
def show_again(request: Request, pk: int) -> HttpResponse:
    hiding = get_object_or_404(Hiding, pk=pk, group__in=Group.objects.taught_by(request.user))
    is_seen = material.show_again(teacher=request.user, hiding=hiding)
    unseen = _("That is undone, but the class still does not see it.")
    confirm_if(request, is_seen, _("The class sees it again."), otherwise=unseen)
    return go_back(request)
