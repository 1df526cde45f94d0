"""Everything that the site holds about one person, as a ZIP file."""

import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from allauth.socialaccount.models import SocialAccount
from django.contrib.admin.models import LogEntry
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, QuerySet
from django.template.loader import render_to_string

from crokodil.accounts.models import Friendship, User
from crokodil.curation.models import Deed, Report
from crokodil.exchange.formats import library_json
from crokodil.exchange.scope import WITH_TEXTS_AT_ONCE, Scope
from crokodil.knowledge.models import Study
from crokodil.library.models import Activity, Hiding, PostText, Share, Tagging, Withholding
from crokodil.lms.models import LogImport
from crokodil.recommendations.models import RoundItem
from crokodil.rosters.models import Handout
from crokodil.teaching.models import Alert, Comment, Digest

_PROFILE = (
    "username",
    "name",
    "email",
    "is_teacher",
    "is_staff",
    "language",
    "time_zone",
    "date_joined",
    "last_login",
)


def archive(user: User) -> IO[bytes]:
    """An open temporary file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        _write(zipped, "README.txt", [render_to_string("account/archive.txt")])
        _write(zipped, library_json.NAME_IN_DOWNLOAD, library_json.write(Scope(user)))
        for name, rows in tables(user).items():
            _write(zipped, f"{name}.json", _listed(rows.order_by("pk").iterator(WITH_TEXTS_AT_ONCE)))
    file.seek(0)
    return file


def tables(user: User) -> dict[str, QuerySet]:
    """Of other people, they hold only what the site shows this one."""
    address, url, at = F("resource__key"), F("post__url"), F("post__resource__key")
    return {
        "account": User.objects.filter(pk=user.pk).values(*_PROFILE, made_by_class=F("created_for__name")),
        "single-sign-on": SocialAccount.objects.filter(user=user).values("uid", "date_joined", "last_login"),
        "browsers": user.browsers.values("seen_at", "is_known", "is_shared"),
        "guests-for-me": user.stand_ins.values("name", "date_joined"),
        "groups": user.memberships.values("role", "joined_at", name=F("group__name")),
        "removed-from": user.bans.values("at", name=F("group__name")),
        "friends": Friendship.objects.of(user).values(
            "accepted", "created_at", asked_by=F("requester__username"), asked=F("addressee__username")
        ),
        "blocks": user.blocks.values(username=F("blocked__username")),
        "notices": user.notices.values("kind", "at", "is_read", by=F("actor__username")),
        "activities-made": Activity.objects.reachable_by(user)
        .filter(created_by=user)
        .values("name", "description", "deleted_at"),
        "shared-with-me": Share.objects.filter(user=user).values(name=F("activity__name")),
        "deleted-posts": user.posts.exclude(deleted_at=None).values(
            "url", "title", "note", "saved_at", "deleted_at"
        ),
        "deleted-posts-tags": Tagging.objects.filter(post__owner=user, post__deleted_at__isnull=False).values(
            "label", url=url
        ),
        "page-texts": PostText.objects.filter(post__owner=user).values("origin", "text", url=url),
        "concepts": Study.objects.filter(post__owner=user).values("concepts", url=url),
        "imports": user.imports.values("name", "stage", "created_at", "undone_at"),
        "events": user.events.values(
            "at",
            "action",
            "text",
            "query",
            "value",
            "withdrawn_at",
            address=address,
            seen_by_class=F("group__name"),
        ),
        "explorations": user.explorations.values("id", "origin", "topic", "corrected_topic", "started_at"),
        "ratings": RoundItem.objects.filter(round__exploration__learner=user).values(
            "stars",
            "rated_at",
            address=address,
            exploration=F("round__exploration"),
            in_round=F("round__number"),
        ),
        "not-interested": user.dismissals.values("at", address=address),
        "comments-written": Comment.objects.filter(author=user).values("at", "text", address=at),
        "comments-received": Comment.objects.filter(post__owner=user)
        .exclude(author=user)
        .values("at", "text", url=url, by=F("author__username")),
        "hidden-posts": Hiding.objects.filter(owner=user).values(
            "reason", "hidden_at", address=address, from_class=F("group__name")
        ),
        "alerts": Alert.objects.filter(learner=user).values(
            "kind", "state", "raised_at", "facts", in_class=F("group__name")
        ),
        "withheld-posts": Withholding.objects.filter(owner=user).values("at", address=address),
        "reports-made": Report.objects.filter(reporter=user).values("reason", "details", "at"),
        "posts-as-reported": Report.objects.filter(owner=user)
        .exclude(state=Report.State.OPEN)  # Or its owner would be warned, and could guess who it was.
        .values(*Report.WORDS, "state"),
        "lms-identities": user.lti_identities.values("issuer", "subject"),
        "rosters-listing-me": user.listings.values("outcome", at=F("handout__created_at")),
        "cards-made": Handout.objects.filter(teacher=user).values("created_at", for_class=F("group__name")),
        "curation": Deed.objects.filter(actor=user).values("at", "action", "count"),
        "logs-imported": LogImport.objects.filter(teacher=user).values("name", "created_at"),
        "admin-actions": LogEntry.objects.filter(user=user).values(
            "action_time", "action_flag", on=F("content_type__model")
        ),
        "digests": Digest.objects.filter(membership__user=user).values("address", "sent_at"),
    }


def _listed(rows: Iterable[Any]) -> Iterator[str]:
    yield "["
    for number, row in enumerate(rows):
        yield ("," if number else "") + "\n" + json.dumps(row, cls=DjangoJSONEncoder, ensure_ascii=False)
    yield "\n]\n"


def _write(zipped: zipfile.ZipFile, name: str, pieces: Iterable[str]) -> None:
    with zipped.open(name, "w", force_zip64=True) as member:
        member.writelines(piece.encode() for piece in pieces)
