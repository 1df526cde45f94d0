"""How reading a post has gone, for its owner."""

from dataclasses import dataclass
from functools import cached_property

from django.conf import settings

from crokodil.core.wording import retold
from crokodil.enrichment.gaps import worded
from crokodil.enrichment.hazards import hazard_of
from crokodil.enrichment.models import Fetch, Upload
from crokodil.library import links
from crokodil.library.models import Audience, Post, PostText

_WITHOUT_TEXT = (links.Kind.VIDEO, links.Kind.AUDIO, links.Kind.IMAGE)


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
    def is_held(self) -> bool:
        """Whether its page is left unread until its owner asks."""
        return self.fetch is not None and self.fetch.is_held and not (self.post.unread or self._was_read)

    @property
    def shows_secret(self) -> bool:
        """Whether its address looks like one for its owner alone, while others may see it."""
        return self.is_held and self.post.audience != Audience.PRIVATE and bool(hazard_of(self.post.url))

    @property
    def failure(self) -> str:
        """Why it was not read."""
        is_moot = self.fetch and (self.fetch.is_read or (self.fetch.is_held and not self.is_held))
        jobs = (self.upload, None if is_moot else self.fetch)
        return " ".join(retold(job.error) for job in jobs if job and job.error)

    @property
    def gaps(self) -> str:
        """What is missing from the text that was read."""
        found = list(self.upload.gaps) if self.upload else []
        if self.fetch and self.fetch.gaps and self.post.kind not in _WITHOUT_TEXT and self._was_read:
            found += self.fetch.gaps
        return " ".join(map(worded, found))

    @property
    def problem(self) -> str:
        return f"{self.failure} {self.gaps}".strip()

    @cached_property
    def _was_read(self) -> bool:
        """At the last reading of its page, or at an earlier one whose text is kept."""
        is_read = self.fetch is not None and self.fetch.is_read
        return is_read or self.post.texts.filter(origin=PostText.Origin.PAGE).exists()
