"""How reading a post has gone, for its owner."""

from dataclasses import dataclass

from django.conf import settings

from crokodil.core.wording import retold
from crokodil.enrichment.models import Fetch, Upload
from crokodil.library import links
from crokodil.library.models import Post


@dataclass(frozen=True)
class Status:
    post: Post
    upload: Upload | None
    fetch: Fetch | None

    @classmethod
    def of(cls, post: Post) -> "Status":
        return cls(post, Upload.objects.filter(post=post).first(), Fetch.objects.filter(post=post).first())

    @property
    def is_fetched(self) -> bool:
        """Whether it has a page that this site fetches."""
        return not (settings.OFFLINE or links.is_file(self.post.url))

    @property
    def is_waiting(self) -> bool:
        untried = self.fetch is not None and not (self.fetch.checked_at or self.fetch.error)
        return bool(self.upload and self.upload.due_at) or (self.is_fetched and (self.post.unread or untried))

    @property
    def is_retried(self) -> bool:
        return self.fetch is not None and self.fetch.failures > 0

    @property
    def problem(self) -> str:
        unread = None if self.fetch and self.fetch.is_read else self.fetch
        return " ".join(retold(job.error) for job in (self.upload, unread) if job and job.error)
