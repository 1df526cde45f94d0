from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from crokodil.core.editing import locked_if_sent
from crokodil.library import access, activities
from crokodil.library.classes import classes_of
from crokodil.library.filters import narrow
from crokodil.library.forest import Forest
from crokodil.library.models import Activity, Post
from crokodil.library.search.results import search
from crokodil.recommendations import lists
from crokodil.web.forms.activities import EditActivityForm, MoveForm, NewActivityForm
from crokodil.web.forms.base import errors_on
from crokodil.web.http import Request, confirm, confirm_if, local_url, submitted, visible_activity
from crokodil.web.lessons import Lesson, Marks
from crokodil.web.middleware.sign_in import keeps_input, kept_input
from crokodil.web.pages import page_of_posts, page_of_results


@require_safe
def index(request: Request) -> HttpResponse:
    forest = Forest.visible_to(request.user)
    trees = [(root, forest.outline(root)) for root in forest.children(None)]
    context = {
        "trees": trees,
        "counts": activities.post_counts(request.user),
        "classes": set(classes_of(request.user).values_list("pk", flat=True)),
    }
    return render(request, "activities/index.html", context)


@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    user, activity = request.user, visible_activity(request, pk)
    forest = Forest.visible_to(user)
    lineage = forest.lineage(pk)
    page = page_of_posts(request, narrow(Post.objects.visible_to(user), activity=activity))
    lesson = Lesson.at(user, activity)
    context = {
        "activity": activity,
        "lesson": lesson,
        "marks": lesson and Marks.on(user, list(page)),
        "may_change": activities.may_change(user, activity),
        "manages": activities.manages(user, activity),
        "has_parts": bool(forest.children(activity)),
        "above": lineage[:-1],
        "outline": forest.outline(lineage[0]),
        "counts": activities.post_counts(user),
        "audience": access.seen_by(activity, user),
        "page": page,
        "cards": lists.for_activity(user, activity, limit=6),
    }
    return render(request, "activities/detail.html", context)


@keeps_input
def new(request: Request) -> HttpResponse:
    data = submitted(request) or kept_input(request)
    form = NewActivityForm(data, initial=request.GET.dict(), forest=Forest.visible_to(request.user))
    if request.method == "POST" and form.is_valid():
        with errors_on(form, "name"):
            added = add_or_open(request, **form.cleaned_data)
            return redirect(local_url(request, request.POST.get("next"), added.get_absolute_url()))
    return render(request, "activities/new.html", {"form": form})


def add_or_open(request: Request, **fields: Any) -> Activity:
    """Add an activity, or say that the one of that name which is already there is used."""
    activity, is_new = activities.get_or_add_activity(user=request.user, **fields)
    if not is_new:
        messages.info(
            request, _("There is already an activity called “%s” there, so none was added.") % activity
        )
    return activity


@keeps_input
def edit(request: Request, pk: int) -> HttpResponse:
    activity = visible_activity(request, pk)
    with locked_if_sent(request, request.user):
        if request.method == "POST":
            activities.lock(request.user, activity)
        initial = {"name": activity.name, "description": activity.description}
        form = EditActivityForm(submitted(request) or kept_input(request), initial=initial)
        if request.method == "POST" and form.is_valid():
            with errors_on(form, "name"):
                activities.describe_activity(user=request.user, activity=activity, **form.cleaned_data)
                return redirect(activity)
            activity.refresh_from_db()
    context = {
        "form": form,
        "activity": activity,
        "may_delete": activities.may_delete(request.user, activity),
    }
    return render(request, "activities/edit.html", context)


def move(request: Request, pk: int) -> HttpResponse:
    """A move that changes who sees the activity is made only once the learner has been told who."""
    user, activity = request.user, visible_activity(request, pk)
    form = MoveForm(submitted(request), activity=activity, forest=Forest.visible_to(user))
    context: dict[str, Any] = {"form": form, "activity": activity}
    if form.is_valid():
        with errors_on(form, "parent"):
            parent = form.cleaned_data["parent"]
            effects, target = activities.effects_of_move(user, activity, parent), parent.pk if parent else 0
            if not effects or request.POST.get("confirmed") == str(target):
                moves = (activity.parent, activity.owner) != (parent, None if parent else user)
                same = _("“%s” is there already.") % activity
                activities.move_activity(user=user, activity=activity, parent=parent)
                confirm_if(request, moves, _("Moved “%s”.") % activity, otherwise=same)
                return redirect(activity)
            context |= {"effects": effects, "target": target}
    return render(request, "activities/move.html", context)


@require_POST
def done(request: Request, pk: int) -> HttpResponse:
    activity = visible_activity(request, pk)
    activities.mark_done(user=request.user, activity=activity, done=request.POST.get("done") == "yes")
    return redirect(activity)


@require_safe
def filing(request: Request, pk: int) -> HttpResponse:
    """The learner's own posts, each to be filed here or taken out."""
    activity = visible_activity(request, pk)
    page = page_of_results(
        request, search(request.user, Post.objects.all(), request.GET.get("q", ""), own=True)
    )
    filed = set(activity.filings.filter(post__in=list(page)).values_list("post", flat=True))
    rows = [(post, post.pk in filed) for post in page]
    return render(request, "activities/filing.html", {"activity": activity, "page": page, "rows": rows})


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    user = request.user
    if not activities.restorable_by(user).filter(pk=pk).exists():  # Else this is a double click.
        activities.delete_activity(user=user, activity=visible_activity(request, pk))
    message = _("Deleted “%s”. Its posts are still in their owners’ libraries.") % Activity.objects.get(pk=pk)
    confirm(request, message, undo=reverse("activity_restore", args=[pk]))
    return redirect("activities")


@require_POST
def restore(request: Request, pk: int) -> HttpResponse:
    if not Activity.objects.visible_to(request.user).filter(pk=pk).exists():  # Else this is a double click.
        activity = get_object_or_404(activities.restorable_by(request.user), pk=pk)
        activities.restore_branch(activity)
        confirm(request, _("Restored “%s”.") % activity)
    return redirect("activity", pk)
