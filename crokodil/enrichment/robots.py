"""What a site's robots.txt allows this program, as RFC 9309 has it."""

import hashlib
from urllib.parse import urlsplit

from django.conf import settings
from django.core.cache import caches
from django.utils.translation import gettext as _
from protego import Protego

from crokodil.enrichment.connections import USER_AGENT
from crokodil.enrichment.download import DownloadError, Outcome, download

_KEPT_SECONDS = 24 * 3600
_MAX_BYTES = 512 * 1024
_SECONDS = 10


def check(url: str) -> None:
    """Raise DownloadError if the site forbids requesting this address, or cannot say whether it does."""
    parts = urlsplit(url)
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}/robots.txt"
    key = f"robots-{hashlib.sha256(address.encode()).hexdigest()}"
    rules = caches["robots"].get_or_set(key, lambda: _rules_at(address), _KEPT_SECONDS) or ""
    if not Protego.parse(rules).can_fetch(url, USER_AGENT):
        raise DownloadError(_("The site’s robots.txt asks programs not to read this page."), Outcome.HELD)


def _rules_at(address: str) -> str:
    """A site that has no such file, or will not hand it out, has no rules."""
    try:
        got = download(
            address,
            allowed=settings.FETCH_ALLOWED,
            max_bytes=_MAX_BYTES,
            seconds=_SECONDS,
            headers={"Accept": "text/plain,*/*;q=0.8"},
            any_type=True,
            may_cut=True,
        )
    except DownloadError as error:
        if error.outcome in (Outcome.GONE, Outcome.FINAL):
            return ""
        if error.status is None:  # No page of the site could be reached either.
            raise
        reason = _("The site did not send its robots.txt, which says what programs may read.")
        raise DownloadError(reason, Outcome.BUSY, error.retry_after) from error
    content = got.content.rpartition(b"\n")[0] if got.is_cut else got.content
    return content.decode("utf-8-sig", errors="replace")
