import hashlib
from datetime import timedelta
from typing import Self
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import Group, Membership, User, new_secret
from crokodil.core.jobs import Job
from crokodil.library.models import Activity

MAX_ID = 255
MAX_URL = 2000
_IS_LOCAL = _("the LMS is on our own network")
_IS_LOCAL_HELP = _("Lets this site reach it at a private address, and without HTTPS.")


def is_address(url: object, *, is_local: bool) -> bool:
    """Whether a platform may name this as one of its addresses."""
    if not (isinstance(url, str) and len(url) <= MAX_URL and url.isprintable()):
        return False
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return bool(parts.hostname) and parts.scheme in (("https", "http") if is_local else ("https",))


class ToolKey(models.Model):
    """The one key with which this site signs. If it is deleted, another is made."""

    kid = models.CharField(_("key ID"), max_length=32, default=new_secret)
    pem = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name, verbose_name_plural = _("signing key"), _("signing keys")

    def __str__(self) -> str:
        return self.kid


class Platform(models.Model):
    """An LMS, and this site's registration with it."""

    name = models.CharField(_("name"), max_length=100)
    issuer = models.CharField(_("issuer"), max_length=MAX_ID, help_text=_("Moodle calls it “Platform ID”."))
    client_id = models.CharField(_("client ID"), max_length=MAX_ID)
    auth_url = models.CharField(_("authentication request URL"), max_length=MAX_URL)
    token_url = models.CharField(_("access token URL"), max_length=MAX_URL)
    keys_url = models.CharField(_("public keyset URL"), max_length=MAX_URL)
    token_audience = models.CharField(
        _("token audience"),
        max_length=MAX_URL,
        blank=True,
        help_text=_("Only if the LMS names one. Moodle and Canvas need none."),
    )
    is_local = models.BooleanField(_IS_LOCAL, default=False, help_text=_IS_LOCAL_HELP)
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name, verbose_name_plural = _("platform"), _("platforms")
        constraints = [
            models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform_per_client")
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        urls = {name: getattr(self, name) for name in ("auth_url", "token_url", "keys_url")}
        if wrong := [
            name for name, url in urls.items() if url and not is_address(url, is_local=self.is_local)
        ]:
            raise ValidationError(dict.fromkeys(wrong, _("Enter an address that begins with https://.")))


class Deployment(models.Model):
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="deployments")
    key = models.CharField(_("deployment ID"), max_length=MAX_ID)

    class Meta:
        verbose_name, verbose_name_plural = _("deployment"), _("deployments")
        constraints = [models.UniqueConstraint(fields=["platform", "key"], name="one_deployment_per_key")]

    def __str__(self) -> str:
        return f"{self.platform}: {self.key}"

    def lock(self) -> None:
        """Launches and syncs take turns at changing its courses."""
        Deployment.objects.select_for_update(no_key=True).get(pk=self.pk)


class RegistrationLinkQuerySet(models.QuerySet["RegistrationLink"]):
    def usable(self) -> Self:
        return self.filter(is_used=False, created_at__gt=timezone.now() - RegistrationLink.LIFE)


class RegistrationLink(models.Model):
    """Lets one LMS register itself."""

    LIFE = timedelta(days=7)

    name = models.CharField(_("name of the LMS"), max_length=100)
    is_local = models.BooleanField(_IS_LOCAL, default=False, help_text=_IS_LOCAL_HELP)
    token = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    is_used = models.BooleanField(_("used"), default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RegistrationLinkQuerySet.as_manager()

    class Meta:
        verbose_name, verbose_name_plural = _("registration link"), _("registration links")

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> str:
        return reverse("lti_register", args=[self.token])


class UsedNonce(models.Model):
    value = models.CharField(max_length=MAX_ID, unique=True)
    used_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.value


class Identity(models.Model):
    """Who an account is to an LMS."""

    issuer = models.CharField(_("issuer"), max_length=MAX_ID)
    subject = models.CharField(_("ID in the LMS"), max_length=MAX_ID)
    user = models.ForeignKey(User, models.CASCADE, related_name="lti_identities", verbose_name=_("account"))
    made_teacher = models.BooleanField(default=False, editable=False)  # So the LMS may also take that back.

    class Meta:
        verbose_name, verbose_name_plural = _("identity"), _("identities")
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity_per_subject")]

    def __str__(self) -> str:
        return f"{self.user} at {self.issuer}"


class Departure(models.Model):
    """Somebody who deleted their account. A sync passes them over; only their launch makes another."""

    digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return self.digest

    @staticmethod
    def digest_of(issuer: str, subject: str) -> str:
        return hashlib.sha256(f"{issuer}\n{subject}".encode()).hexdigest()


class Course(models.Model):
    """A course in an LMS, and the class that it became."""

    deployment = models.ForeignKey(Deployment, models.CASCADE, related_name="courses")
    key = models.CharField(_("ID in the LMS"), max_length=MAX_ID)
    title = models.CharField(_("title"), max_length=Group.MAX_NAME)
    group = models.OneToOneField(Group, models.CASCADE, related_name="lti_course", verbose_name=_("class"))

    class Meta:
        verbose_name, verbose_name_plural = _("course"), _("courses")
        constraints = [models.UniqueConstraint(fields=["deployment", "key"], name="one_class_per_course")]

    def __str__(self) -> str:
        return self.title


class Role(models.TextChoices):
    TEACHER = "teacher", _("Teacher")
    LEARNER = "learner", _("Learner")
    NONE = "none", _("None")


class Enrolment(models.Model):
    """What the LMS last said about a member of the class."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    membership = models.OneToOneField(Membership, models.CASCADE, related_name="lti_enrolment")
    role = models.CharField(max_length=10, choices=Role)
    # The role that they had before, if they joined in another way.
    own_role = models.CharField(max_length=10, choices=Membership.Role, blank=True)
    is_applied = models.BooleanField(default=False)  # The last teacher's leaving waits for a successor.
    stated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.membership)


class ActivityCopy(models.Model):
    """Where the links of a copied course lead. It outlives the original."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="copies", db_index=False)
    original = models.BigIntegerField()
    activity = models.ForeignKey(Activity, models.CASCADE, related_name="+")

    class Meta:
        verbose_name_plural = "activity copies"
        constraints = [models.UniqueConstraint(fields=["course", "original"], name="one_copy_per_activity")]

    def __str__(self) -> str:
        return f"{self.original} in {self.course}"


class RosterSync(Job):
    task = "crokodil.lti.tasks.sync_roster"
    patience = timedelta(minutes=5)

    course = models.OneToOneField(Course, models.CASCADE, related_name="sync")
    url = models.CharField(max_length=MAX_URL)
    synced_at = models.DateTimeField(null=True, blank=True)
    added = models.PositiveIntegerField(default=0)
    removed = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.course)

    def give_up(self) -> None:
        self.error = str(_("The sync was interrupted several times."))
