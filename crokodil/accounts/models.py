import secrets
from typing import Any, ClassVar, Self

from django.contrib.auth import models as auth
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models, transaction
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery
from django.db.models.functions import Greatest, Least
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext_lazy as _
from rest_framework.authtoken.models import Token

from crokodil.accounts.usernames import FoldedUsernameField, fold
from crokodil.core.text import caseless

# Not a valid username, so nobody can sign up with it.
CATALOGUE_USERNAME = "(catalogue)"


class UserManager(auth.UserManager["User"]):
    def people(self) -> models.QuerySet["User"]:
        return self.exclude(username__startswith="(")  # The catalogue, guests and closed accounts.

    def named(self, username: str) -> models.QuerySet["User"]:
        """The person with this username in any case, if there is one. Of twins, the exact spelling wins."""
        twins = self.people().filter(folded_username=fold(username)).alias(is_exact=Q(username=username))
        return self.filter(pk__in=twins.order_by("-is_exact", "pk").values("pk")[:1])

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.named(username or "").get()

    def catalogue(self) -> "User":
        """The account that owns the catalogue's posts. Nobody can sign in to it."""
        defaults = {"is_active": False, "password": "!"}
        return self.get_or_create(username=CATALOGUE_USERNAME, defaults=defaults)[0]

    def catalogue_id(self) -> int | None:
        return self.filter(username=CATALOGUE_USERNAME).values_list("pk", flat=True).first()

    def guest(self, group: "Group", key: str, *, name: str, is_teacher: bool = False) -> "User":
        """The guest of this class with this key, made if need be. Nobody can sign in to it."""
        defaults = {"guest_of": group, "name": name, "is_teacher": is_teacher, "is_active": False}
        return self.get_or_create(username=f"({group.pk}:{key})", defaults=defaults | {"password": "!"})[0]


def end_with_class(collector: Any, field: Any, guests: models.QuerySet, using: str) -> None:
    """Delete a class's guests with it, but for those whose work still has to move into a locked account."""
    models.CASCADE(collector, field, guests.filter(stands_in_for=None), using)
    models.SET_NULL(collector, field, guests.exclude(stands_in_for=None), using)


class User(auth.AbstractUser):
    folded_username = FoldedUsernameField(default="", editable=False)
    # Above 0 only for accounts from the time when two usernames could differ in case alone.
    twin_number = models.PositiveSmallIntegerField(default=0, editable=False)
    name = models.CharField(_("name"), max_length=150, blank=True)
    is_teacher = models.BooleanField(_("teacher"), default=False)
    guest_of = models.ForeignKey(
        "Group",
        end_with_class,
        null=True,
        blank=True,
        editable=False,
        related_name="guests",
        help_text=_("For somebody who is known only from a log of this class, and for a student view."),
    )
    stands_in_for = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, related_name="stand_ins"
    )  # For a guest: the locked account whose owner works as it.
    # Null while it is not known whether the password is still the one on a card.
    has_own_password = models.BooleanField(null=True, default=True, editable=False)
    locked_at = models.DateTimeField(_("locked since"), null=True, editable=False)
    created_for = models.ForeignKey(
        "Group",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="accounts",
        verbose_name=_("class that made this account"),
        help_text=_("Its teachers can reset the password."),
    )
    language = models.CharField(_("language"), max_length=10, blank=True)  # Empty follows the browser.
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)
    searches_in = models.BigIntegerField(null=True, editable=False)  # A class, or 0 for none: the home page.
    first_name = last_name = None  # type: ignore[assignment]
    _password: str | None  # Django sets it for a new password, but not for a stronger hash of the old one.

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["folded_username", "twin_number"], name="one_account_per_username"
            )
        ]

    def __str__(self) -> str:
        return str(_("The catalogue")) if self.is_catalogue else self.name or self.username

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Store the account. A new password ends its API token, whichever form or command has set it."""
        if self._password is None or self._state.adding:
            super().save(*args, **kwargs)
            return
        with transaction.atomic():
            super().save(*args, **kwargs)
            Token.objects.filter(user=self).delete()

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])

    def clean(self) -> None:
        super().clean()
        if User.objects.named(self.username).exclude(pk=self.pk).exists():
            raise ValidationError({"username": _("The username “%s” is taken.") % self.username})

    def get_full_name(self) -> str:
        return str(self)

    get_short_name = get_full_name

    @property
    def distinct_name(self) -> str:
        """For choosing between people, some of whom may have the same name."""
        return (
            f"{self.name} ({self.username})"
            if self.name.lower() not in ("", self.username.lower())
            else str(self)
        )

    @property
    def is_learner(self) -> bool:
        return not (self.is_teacher or self.is_staff)

    @property
    def is_open(self) -> bool:
        """Whether whoever has signed in to the account is taken to be its owner."""
        return bool(self.has_own_password) and not self.locked_at

    @property
    def is_catalogue(self) -> bool:
        return self.username == CATALOGUE_USERNAME

    def friend_ids(self) -> models.QuerySet:
        accepted = Friendship.objects.filter(accepted=True)
        asked = accepted.filter(requester=self).values("addressee")
        return asked.union(accepted.filter(addressee=self).values("requester"), all=True)

    def friends(self) -> models.QuerySet["User"]:
        return User.objects.filter(pk__in=self.friend_ids()).order_by("name", "username")

    def acquaintances(self) -> models.QuerySet["User"]:
        """Friends and group-mates: the people with whom one can share an activity."""
        mates = Membership.objects.filter(group__in=Group.objects.of(self)).values("user")
        known = User.objects.filter(Q(pk__in=self.friend_ids()) | Q(pk__in=mates))
        known = known.exclude(pk__in=self.blocks.values("blocked")).exclude(blocks__blocked=self)
        return known.filter(guest_of=None).exclude(pk=self.pk).order_by("name", "username")


class Browser(models.Model):
    """A browser in which somebody has signed in. If it is known and not shared, it unlocks their account."""

    user = models.ForeignKey(User, models.CASCADE, related_name="browsers")
    digest = models.CharField(max_length=64)  # Of the key in its cookie.
    is_known = models.BooleanField(default=False)  # It signed in with the owner's own password.
    is_shared = models.BooleanField(default=False)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["digest", "user"], name="one_row_per_browser_and_user")
        ]

    def __str__(self) -> str:
        return f"A browser of {self.user}"


class FriendshipQuerySet(models.QuerySet["Friendship"]):
    def of(self, user: User) -> Self:
        return self.filter(Q(requester=user) | Q(addressee=user))


class Friendship(models.Model):
    """A request, and once accepted a mutual friendship."""

    requester = models.ForeignKey(User, models.CASCADE, related_name="+")
    addressee = models.ForeignKey(User, models.CASCADE, related_name="+")
    accepted = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = FriendshipQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Least("requester", "addressee"),
                Greatest("requester", "addressee"),
                name="one_friendship_per_pair",
            ),
            models.CheckConstraint(condition=~Q(requester=F("addressee")), name="no_friendship_with_oneself"),
        ]

    def __str__(self) -> str:
        return f"{self.requester} and {self.addressee}"


class Block(models.Model):
    """The blocker sees no post of the other, and gets nothing from them."""

    blocker = models.ForeignKey(User, models.CASCADE, related_name="blocks", db_index=False)
    blocked = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blocker", "blocked"], name="one_block_per_pair")]

    def __str__(self) -> str:
        return f"{self.blocker} blocks {self.blocked}"


class Notice(models.Model):
    """It holds only ids, and is worded from what its reader may see when it is shown."""

    class Kind(models.TextChoices):
        FRIEND_REQUEST = "request"
        NEW_FRIEND = "friend"
        SHARE = "share"
        COMMENT = "comment"
        NEW_PASSWORD = "password"
        REPORT = "report"
        WITHHELD = "withheld"
        BLOCKED = "blocked"
        EDITED = "edited"
        DELETED = "deleted"  # Its subject is the resource, since the post is gone.
        UNFILED = "unfiled"
        HIDDEN = "hidden"
        MATERIAL = "material"
        NEW_CLASS = "class"
        MOVED_OUT = "moved"  # Its subject is the activity that a part has left.

    user = models.ForeignKey(User, models.CASCADE, related_name="notices", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    actor = models.ForeignKey(User, models.CASCADE, related_name="+")
    subject = models.BigIntegerField(default=0, help_text=_("The activity or the post."))
    at = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "kind", "actor", "subject"], name="one_notice_per_thing")
        ]

    def __str__(self) -> str:
        return f"{self.kind} for {self.user}"


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def new_join_code() -> str:
    """Short enough to copy from a board, and without characters that look alike: 39 bits."""
    return get_random_string(8, "ABCDEFGHJKMNPQRSTUVWXYZ23456789")


class GroupQuerySet(models.QuerySet["Group"]):
    def live(self) -> Self:
        return self.filter(deleted_at=None)

    def of(self, user: User) -> Self:
        return self.live().filter(memberships__user=user)

    def managed_by(self, user: User) -> Self:
        """Also those that the user has deleted and could restore."""
        return self.filter(memberships__user=user, memberships__role__in=Membership.MANAGING)

    def named(self, name: str) -> "Group | None":
        """Return the one with this name in any case, if there is one. Of twins, the exact spelling wins."""
        twins = [group for group in self.order_by("pk") if caseless(group.name) == caseless(name)]
        return min(twins, key=lambda group: group.name != name, default=None)

    def joinable(self) -> Self:
        """A class's own groups are filled by its teachers."""
        return self.live().filter(part_of=None)

    def classes(self) -> Self:
        teachers = Membership.objects.filter(group=OuterRef("pk"), role=Membership.Role.TEACHER)
        return self.live().filter(Exists(teachers), part_of=None)

    def taught_by(self, user: User) -> Self:
        return self.live().filter(
            part_of=None, memberships__user=user, memberships__role=Membership.Role.TEACHER
        )

    def with_size(self) -> Self:
        people = Membership.objects.filter(group=OuterRef("pk"), user__guest_of=None).values("group")
        return self.annotate(size=Subquery(people.annotate(size=Count("pk")).values("size")))


class Group(models.Model):
    """Learners who work together. A class is a group with a teacher."""

    MAX_NAME = 200

    name = models.CharField(_("name"), max_length=MAX_NAME)
    join_code = models.CharField(max_length=32, unique=True, default=new_join_code)
    part_of = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, editable=False, related_name="parts"
    )  # The class that was split into it.
    deleted_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects = GroupQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("group", args=[self.pk])

    @property
    def spelt_code(self) -> str:
        return f"{self.join_code[:4]}-{self.join_code[4:]}"

    def is_class(self) -> bool:
        return Group.objects.classes().filter(pk=self.pk).exists()

    def members(self) -> models.QuerySet["Membership"]:
        return self.memberships.filter(user__guest_of=None)

    def learners(self) -> models.QuerySet[User]:
        """Its members other than teachers."""
        return User.objects.filter(pk__in=self.members().exclude(role=Membership.Role.TEACHER).values("user"))


class Membership(models.Model):
    class Role(models.TextChoices):
        MEMBER = "member", _("Member")
        MANAGER = "manager", _("Manager")
        TEACHER = "teacher", _("Teacher")

    MANAGING = (Role.MANAGER, Role.TEACHER)

    group = models.ForeignKey(Group, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    joined_at = models.DateTimeField(auto_now_add=True)
    through = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, editable=False, related_name="+"
    )  # It ends with this one: a place in a class's group ends with the place in the class.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "user"], name="one_membership_per_group")]

    def __str__(self) -> str:
        return f"{self.user} in {self.group}"


class Ban(models.Model):
    """Keeps somebody whom a manager has removed from joining the group again."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="bans", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="bans")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "user"], name="one_ban_per_group")]

    def __str__(self) -> str:
        return f"{self.user} out of {self.group}"


class Site(models.Model):
    """The one row of settings that belong to this site's data."""

    class Signup(models.TextChoices):
        OPEN = "open", _("Anybody")
        INVITED = "invited", _("With a class’s code")
        CLOSED = "closed", _("Nobody: only by roster or LMS")

    signup = models.CharField(_("who may sign up"), max_length=10, choices=Signup, default=Signup.INVITED)
    event_days = models.PositiveSmallIntegerField(
        _("days for which events are kept"),
        default=365,
        validators=[MinValueValidator(1)],
        help_text=_(
            "Who searched for, opened, saved or rated what. Older events are deleted for good within the "
            "hour. For an imported log, the days count from its import."
        ),
    )
    is_demo = models.BooleanField(default=False, editable=False)
    setup_token = models.CharField(max_length=32, blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("site settings")

    def __str__(self) -> str:
        return str(_("Site settings"))

    @classmethod
    def current(cls) -> "Site":
        return cls.objects.get_or_create(pk=1)[0]
