from datetime import timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import User
from crokodil.core.jobs import Job
from crokodil.library.models import Post, Resource, Ruling, Tag, TagType, Withholding
from crokodil.recommendations.models import RoundItem


class Report(models.Model):
    """Somebody asks the admins to look at a post. Who that was is shown to nobody.

    It keeps the post's words as they were then, so that editing or deleting the post hides nothing.
    """

    class Reason(models.TextChoices):
        UNSUITABLE = "unsuitable", _("It is offensive, or unsuitable for learners")
        PERSONAL = "personal", _("It bullies somebody, or gives away personal details")
        SPAM = "spam", _("It is spam, a scam or malware")
        UNLAWFUL = "unlawful", _("It breaks copyright or another law")
        OTHER = "other", _("Something else")

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        DISMISSED = "dismissed", _("Dismissed")
        WITHHELD = "withheld", _("Post withheld")
        BLOCKED = "blocked", _("Link or domain blocked")
        DELETED = "deleted", _("Post deleted")

    MAX_DETAILS = 1000
    MAX_TEXT = 10_000
    WORDS = ("url", "title", "note", "tags", "text")

    post = models.ForeignKey(Post, models.SET_NULL, null=True, related_name="reports")
    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    url = models.TextField(blank=True)
    title = models.TextField(blank=True)
    note = models.TextField(blank=True)
    tags = models.TextField(blank=True)
    text = models.TextField(blank=True)  # The start of what its owner gave or uploaded with it.

    reporter = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    reason = models.CharField(_("reason"), max_length=10, choices=Reason)
    details = models.TextField(_("details"), blank=True, max_length=MAX_DETAILS)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.OPEN)
    at = models.DateTimeField(_("reported"), auto_now_add=True)

    class Meta:
        verbose_name, verbose_name_plural = _("report"), _("reports")

    def __str__(self) -> str:
        return f"Report {self.pk}"

    @property
    def words(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in self.WORDS}


class Deed(models.Model):
    """An entry in the log. Of links and tags it holds ids, and of shared posts how many there were."""

    class Action(models.TextChoices):
        MERGE_LINKS = "merge_links", _("Merged links")
        MERGE_TAGS = "merge_tags", _("Merged tags")
        RETYPE_TAGS = "retype_tags", _("Changed the type of tags")
        FEATURE = "feature", _("Featured")
        UNFEATURE = "unfeature", _("Stopped featuring")
        BLOCK = "block", _("Blocked")
        UNBLOCK = "unblock", _("Unblocked")
        ADD = "add", _("Added to the catalogue")
        ADOPT = "adopt", _("Adopted into the catalogue")
        IMPORT = "import", _("Began an import into the catalogue")
        UNDO_IMPORT = "undo_import", _("Undid an import into the catalogue")
        EDIT = "edit", _("Edited the catalogue")
        REMOVE = "remove", _("Removed from the catalogue")
        READDRESS = "readdress", _("Replaced addresses in the catalogue")
        CHECK = "check", _("Had links checked again")
        DISMISS = "dismiss", _("Dismissed reports")
        WITHHOLD = "withhold", _("Withheld posts")
        RELEASE = "release", _("Released posts")
        EDIT_POST = "edit_post", _("Edited a post")
        DELETE_POSTS = "delete_posts", _("Deleted posts")
        UNFILE_POSTS = "unfile_posts", _("Deleted activities in which posts were filed")
        DELETE_ACCOUNTS = "delete_accounts", _("Deleted accounts")

    at = models.DateTimeField(_("when"), auto_now_add=True, db_index=True)
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("who"))
    actor_name = models.CharField(_("who"), max_length=150, blank=True)  # It outlasts the account.
    action = models.CharField(_("action"), max_length=20, choices=Action)
    count = models.PositiveIntegerField(_("how many"))
    posts = models.PositiveIntegerField(_("posts"), default=0)
    resources = models.JSONField(default=list)
    tags = models.JSONField(default=list)
    domains = models.JSONField(default=list)

    class Meta:
        verbose_name, verbose_name_plural = _("log entry"), _("log entries")

    def __str__(self) -> str:
        return str(self.get_action_display())


class Retagging(Job):
    """Gives all posts with some tags another one in their place, or the same with another type."""

    task = "crokodil.curation.tasks.retag"
    patience = timedelta(seconds=30)

    tags = models.JSONField()
    into = models.ForeignKey(Tag, models.CASCADE, null=True, related_name="+")
    type = models.CharField(max_length=10, choices=TagType, blank=True)
    failed = models.BooleanField(_("failed"), default=False)
    begun_at = models.DateTimeField(_("begun"), auto_now_add=True)

    class Meta:
        verbose_name, verbose_name_plural = _("change of tags"), _("changes of tags")

    def __str__(self) -> str:
        return f"Change of tags {self.pk}"

    def give_up(self) -> None:
        self.failed = True


class Review(Job):
    """A second look, a little after a ruling or a merge.

    It catches what was being saved at that very moment, and finishes the work of a request that died.
    """

    task = "crokodil.curation.tasks.review"
    patience = timedelta(seconds=30)

    resources = models.JSONField(default=list)
    domains = models.JSONField(default=list)
    failed = models.BooleanField(_("failed"), default=False)

    def __str__(self) -> str:
        return f"Review {self.pk}"

    def give_up(self) -> None:
        self.failed = True


class HeldArticle(models.Model):
    """The Wikipedia article of a round's item, kept here while its address is blocked."""

    item = models.OneToOneField(RoundItem, models.CASCADE, primary_key=True, related_name="+")
    article = models.JSONField()

    def __str__(self) -> str:
        return f"Article of item {self.item_id}"


# The rest give the admin site its pages, and each its own permissions.


class Link(Resource):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("link"), _("links")


class DeadLink(Resource):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("dead link"), _("dead links")


class UsedTag(Tag):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("tag"), _("tags")


class CatalogueEntry(Post):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("catalogue entry"), _("catalogue entries")


class Blocking(Ruling):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("blocked link"), _("blocked links")


class Feature(Ruling):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("featured link"), _("featured links")


class WithheldPost(Withholding):
    class Meta:
        proxy = True
        verbose_name, verbose_name_plural = _("withheld post"), _("withheld posts")
