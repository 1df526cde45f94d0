from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from crokodil.accounts.models import User
from crokodil.library.models.posts import Post, Resource


class Ruling(models.Model):
    """An admin blocks or features one resource, or a domain with its subdomains."""

    class Kind(models.TextChoices):
        BLOCK = "block", _("Blocked")
        FEATURE = "feature", _("Featured")

    kind = models.CharField(max_length=10, choices=Kind)
    resource = models.ForeignKey(Resource, models.CASCADE, null=True, blank=True, related_name="rulings")
    domain = models.CharField(_("domain"), max_length=255, blank=True, db_index=True)
    at = models.DateTimeField(_("since"), auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="ruling_has_a_resource_or_a_domain",
                condition=Q(resource=None) & ~Q(domain="") | Q(resource__isnull=False, domain=""),
            ),
            models.UniqueConstraint(fields=["resource", "domain", "kind"], name="one_ruling_per_resource"),
            models.UniqueConstraint(
                fields=["domain", "kind"], condition=Q(resource=None), name="one_ruling_per_domain"
            ),
        ]

    def __str__(self) -> str:
        return self.domain or str(self.resource)


class Withholding(models.Model):
    """An admin keeps a post from everybody: under any address, and also if its link is saved again."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="+")
    resource = models.ForeignKey(Resource, models.CASCADE, related_name="+")
    post = models.ForeignKey(Post, models.SET_NULL, null=True, blank=True, related_name="+")
    at = models.DateTimeField(_("since"), auto_now_add=True)

    def __str__(self) -> str:
        return f"Withholding {self.pk}"
