"""Which rows the admin site may show. A model that is not named here shows none.

A site's first admin is often its teacher, so admins see nothing that a learner keeps to themselves.
"""

from collections.abc import Callable

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from crokodil.accounts.models import CATALOGUE_USERNAME
from crokodil.library import sharing
from crokodil.library.models import Activity, Post, Resource, Tag

SHARED: dict[type[Model] | None, Callable[[], QuerySet]] = {
    Activity: sharing.shared_activities,
    Post: sharing.shared_posts,
    Resource: sharing.shared_resources,
    Tag: sharing.shared_tags,
}
"""The things that can be private, each with those of its kind that are not."""

Rule = Callable[[QuerySet], QuerySet]


def _shared(rows: QuerySet) -> QuerySet:
    return rows.filter(pk__in=SHARED[rows.model._meta.concrete_model]().values("pk"))


def _about_nothing_private(rows: QuerySet) -> QuerySet:
    """Leave out each row with a key to a private post, link, tag or activity."""
    for field in rows.model._meta.concrete_fields:
        if shared := SHARED.get(field.related_model):
            is_shared = Q(Exists(shared().filter(pk=OuterRef(field.attname))))
            rows = rows.filter(is_shared | Q(**{field.name: None}) if field.null else is_shared)
    return rows


def _the_catalogues(rows: QuerySet) -> QuerySet:
    return rows.filter(owner__username=CATALOGUE_USERNAME)


def _all(rows: QuerySet) -> QuerySet:
    """For what admins have entered themselves, or what was reported to them."""
    return rows


_MODELS: dict[Rule, dict[str, str]] = {
    _shared: {"library": "Activity Post Resource Tag", "curation": "DeadLink Link UsedTag"},
    _the_catalogues: {"curation": "CatalogueEntry", "exchange": "Import"},
    _all: {
        "curation": "Blocking Deed Feature Report WithheldPost",
        "feeds": "Addition Entry Subscription",
        "library": "Ruling",
    },
    _about_nothing_private: {
        "accounts": "Ban Block Browser Friendship Group Membership Notice Site User",
        "enrichment": "Fetch Upload",
        "knowledge": "Removal Services Study",
        "library": "Filing Hiding PostText PublicChange SearchEntry Share Tagging Withdrawal Withholding",
        "lms": "Course EarlyVisit LogImport Material Overlap StaffMark StatementKey Voiding",
        "lti": "ActivityCopy Course Departure Deployment Enrolment Identity Platform RegistrationLink "
        "RosterSync ToolKey UsedNonce",
        "operations": "Heartbeat",
        "privacy": "Erasure",
        "recommendations": "Dismissal Exploration Round RoundItem Slice Snapshot Trial Tuning",
        "rosters": "Handout Issue Listing",
        "socialaccount": "SocialAccount",
        "teaching": "Alert Comment Digest Goal Holiday Watch",
        "usage": "Event RelationSet",
    },
}
RULES = {
    f"{app}.{name}": rule
    for rule, apps in _MODELS.items()
    for app, names in apps.items()
    for name in names.split()
}


def shown(rows: QuerySet) -> QuerySet:
    """Narrow these rows to those that an admin may see."""
    rule = RULES.get(rows.model._meta.label)
    return rule(rows) if rule else rows.none()
