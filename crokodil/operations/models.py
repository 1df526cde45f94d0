from django.db import models
from django.utils.translation import gettext_lazy as _


class Heartbeat(models.Model):
    """When a worker last answered on a queue. It is here, so that it can be read while the broker is down."""

    queue = models.CharField(max_length=30, primary_key=True)
    answered_at = models.DateTimeField()

    class Meta:
        # The status page stands in the admin site for its list, and has its permissions.
        verbose_name = verbose_name_plural = _("status")
        default_permissions = ()
        permissions = [
            ("view_heartbeat", "Can see the status page"),
            ("change_heartbeat", "Can retry jobs and start rebuilds"),
        ]

    def __str__(self) -> str:
        return self.queue
